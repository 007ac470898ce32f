"""The errors that users see."""

import importlib.util


class InputError(ValueError):
    """Bad input or usage. The message names the file and line, where there is one."""

    def __init__(self, cause: str, file: str = "", line: int = 0) -> None:
        super().__init__(f"{place(file, line)}: {cause}" if file or line else cause)
        self.file = file
        self.line = line


class NoMachineError(Exception):
    """No machine met the request; `proven` tells an impossible one from a search cut short."""

    def __init__(
        self,
        message: str,
        proven: bool = False,
        lower_bound: int = 1,
        stats: dict[str, object] | None = None,
    ) -> None:
        super().__init__(message)
        self.proven = proven
        self.lower_bound = lower_bound
        self.stats = stats or {}


class EngineError(Exception):
    """An engine's answer contradicts the traces or a proof: a bug, never the user's doing."""


def place(file: str, line: int) -> str:
    """Name a position in the input. Data given in Python has items, and a waveform cycles."""
    if not file:
        return f"item {line}"
    if line and file.lower().removesuffix(".gz").endswith((".vcd", ".fst", ".ghw")):
        return f"{file}, cycle {line}"
    return f"{file}:{line}" if line else file


def require(module: str, extra: str, purpose: str) -> None:
    """Stop, with the command that installs it, if an optional dependency is missing."""
    if importlib.util.find_spec(module) is None:
        raise InputError(
            f'{purpose} needs the "{extra}" extra; '
            f'in the minfsm checkout, run: pip install ".[{extra}]"'
        )
