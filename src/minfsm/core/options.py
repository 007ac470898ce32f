"""What the user asked of `infer`: the command's options and the API's keywords."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from minfsm.core.errors import InputError

ENGINES = ("auto", "search", "sat", "merge", "explicit", "implicit", "evolve")
SETUPS = ("tuned", "paper", "operators", "plain")
COMPLETIONS = ("self-loop", "sink", "guess")


class Progress(NamedTuple):
    seconds: float
    lower_bound: int
    states: int | None
    activity: str


@dataclass(frozen=True)
class Options:
    engine: str = "auto"
    time_limit: float = 30.0
    max_states: int | None = None
    jobs: int | None = None
    """Processes to use; None for every core."""
    seed: int = 0
    noise: Literal["auto"] | float | None = None
    holdout: float | None = None
    """The share of the traces to set aside for an estimate of accuracy."""
    complete: str | None = None
    all: bool = False
    max_machines: int = 100
    proof: str | os.PathLike[str] | None = None
    scheduler: Any = None
    """A Dask scheduler's address, or a Dask client."""
    setup: str = "tuned"
    generations: int | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """Settings that only the chosen engine knows."""
    progress: Callable[[Progress], None] | None = None

    def __post_init__(self) -> None:
        for name, choices in (("engine", ENGINES), ("setup", SETUPS), ("complete", COMPLETIONS)):
            value = getattr(self, name)
            if value not in choices and (name, value) != ("complete", None):
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        for name in ("max_states", "jobs", "max_machines", "generations"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int) and value >= 1):
                raise InputError(f"{name} must be a whole number from 1 up, not {value!r}")
        if not self.time_limit >= 0:
            raise InputError(f"time_limit must be 0 or more seconds, not {self.time_limit!r}")
        if not (isinstance(self.seed, int) and 0 <= self.seed < 2**62):
            raise InputError(f"seed must be a whole number from 0 to 2**62, not {self.seed!r}")
        if self.noise not in (None, "auto") and not (
            isinstance(self.noise, int | float) and 0 <= self.noise < 0.5
        ):
            raise InputError(f'noise must be "auto" or a rate below 0.5, not {self.noise!r}')
        if self.parameters and self.engine not in ("evolve", "implicit"):
            raise InputError(f"the {self.engine} engine has no setting {min(self.parameters)!r}")
        if self.holdout is not None and not 0 < self.holdout < 1:
            raise InputError(f"holdout must be a share between 0 and 1, not {self.holdout!r}")
