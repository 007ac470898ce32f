"""The live line that shows the bounds while `infer` works."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from minfsm.core.options import Progress

if TYPE_CHECKING:
    from rich.live import Live


@contextmanager
def live_progress() -> Iterator[Callable[[Progress], None] | None]:
    """A progress callback on a terminal. A job that ends before its first call never loads rich."""
    with ExitStack() as stack:

        @cache
        def display() -> "Live":
            from rich.console import Console
            from rich.live import Live

            console = Console(stderr=True, markup=False, highlight=False)
            return stack.enter_context(Live(console=console, auto_refresh=False, transient=True))

        def show(progress: Progress) -> None:
            display().update(_line(progress), refresh=True)

        yield show if sys.stderr.isatty() else None


def _line(progress: Progress) -> str:
    if progress.states is None:
        bounds = f"at least {progress.lower_bound:,} states"
    else:
        bounds = f"between {progress.lower_bound:,} and {progress.states:,} states"
    parts = [f"{progress.seconds:5.1f} s", bounds, progress.activity, "Ctrl-C keeps the best"]
    return " | ".join(filter(None, parts))
