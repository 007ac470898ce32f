"""Where the command starts."""

import gc


def main() -> None:
    # Most of a small job is importing and exiting, and neither leaves garbage worth looking for.
    gc.set_threshold(100_000)
    from minfsm.cli import main as command

    try:
        command(prog_name="minfsm")
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
