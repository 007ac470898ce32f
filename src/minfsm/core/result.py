"""A machine, and exactly what is known about it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol

from minfsm.core.kinds import Output
from minfsm.core.machine import Machine
from minfsm.core.wording import counted

Status = Literal["minimal", "consistent", "approximate"]


class Mismatch(NamedTuple):
    """An observation that the machine does not reproduce."""

    file: str
    line: int
    step: int
    """How many inputs into its trace the observation is."""
    seen: Output
    expected: Output


class Holdout(NamedTuple):
    """How a machine learnt without some traces did on them."""

    traces: int
    observations: int
    mismatches: int
    unknowns: int
    accuracy: float


class Alternatives(Protocol):
    """The other smallest machines and what follows from them, each found when first asked for."""

    @property
    def machines(self) -> Iterator[Machine]: ...
    @property
    def all_listed(self) -> bool: ...
    @property
    def undecided(self) -> int: ...
    @property
    def suggestions(self) -> tuple[tuple[str, ...], ...]: ...
    def forced_in(self, machine: Machine) -> tuple[bool, ...]: ...


@dataclass(frozen=True)
class Result:
    status: Status
    machine: Machine
    lower_bound: int
    """Proven: no machine with fewer states fits every observation."""
    mismatches: int = 0
    seconds: float = 0.0
    stats: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """Sentences for the user, such as why the search stopped."""
    support: tuple[int, ...] = ()
    """For each of `machine.transitions`, how many observed steps took it."""
    noise_rate: float | None = None
    suspects: tuple[Mismatch, ...] = ()
    holdout: Holdout | None = None
    alternatives: Alternatives | None = field(default=None, compare=False)
    """With `all`: the source of `machines`, `all_listed`, `forced` and `suggestions`."""

    @property
    def machines(self) -> Iterator[Machine] | None:
        """The smallest machines, found on demand. Each loop starts from the first."""
        return self.alternatives.machines if self.alternatives else None

    @property
    def all_listed(self) -> bool | None:
        return self.alternatives.all_listed if self.alternatives else None

    @cached_property
    def forced(self) -> tuple[bool, ...]:
        """For each transition, whether every smallest machine is proven to agree with it."""
        return self.alternatives.forced_in(self.machine) if self.alternatives else ()

    @property
    def suggestions(self) -> tuple[tuple[str, ...], ...]:
        """The inputs to record next."""
        return self.alternatives.suggestions if self.alternatives else ()

    @property
    def states(self) -> int:
        return self.machine.states

    @property
    def verdict(self) -> str:
        size = counted(self.states, "state")
        if self.status == "minimal":
            return f"{size}, proven smallest"
        if self.status == "approximate":
            return f"{size}, approximate: differs from {counted(self.mismatches, 'observation')}"
        return (
            f"{size}, fits every observation; the smallest machine has "
            f"between {self.lower_bound:,} and {self.states:,} states"
        )

    def to_dict(self) -> dict[str, Any]:
        document: dict[str, Any] = {
            "status": self.status,
            "states": self.states,
            "lower_bound": self.lower_bound,
            "mismatches": self.mismatches,
            "seconds": self.seconds,
            "stats": self.stats,
            "machine": self.machine.to_dict(),
            "support": list(self.support),
            "notes": list(self.notes),
        }
        if self.noise_rate is not None:
            document["noise_rate"] = self.noise_rate
            document["suspects"] = [suspect._asdict() for suspect in self.suspects]
        if self.holdout is not None:
            document["holdout"] = self.holdout._asdict()
        if self.machines is not None:
            document["machines"] = [machine.to_dict() for machine in self.machines]
            document["all_listed"] = self.all_listed
            document["forced"] = list(self.forced)
            document["suggestions"] = [list(word) for word in self.suggestions]
        return document

    def __repr__(self) -> str:
        return f"<Result: {self.verdict}>"

    def _repr_svg_(self) -> str | None:
        from minfsm.formats.picture import notebook_svg

        return notebook_svg(self)
