"""The implicit engine's `parameters`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from minfsm.core.errors import InputError

_RANGES = {"memory_mb": (1, 100_000), "simulate_above": (0, 2**32)}


class Settings(NamedTuple):
    memory_mb: int = 1024
    incompatibility: bool = True
    """Keep incompatible nodes in different states (equation 3.7)."""
    clique: bool = True
    """Preassign the clique, and restrict each node to its allowed states (Figure 3.9)."""
    degree_order: bool = True
    """Order the variables by degree in the incompatibility graph, not as they are processed."""
    simulation: bool = True
    """Discard mappings by implicit simulation (Figure 3.10) when the diagram grows."""
    simulate_above: int = 1_000
    """The number of diagram nodes at which to simulate first."""
    constrained_first: bool = True
    """Process first the transitions with the fewest allowed states, not purely breadth-first."""


def read_settings(parameters: Mapping[str, Any]) -> Settings:
    for name, value in parameters.items():
        if name not in Settings._fields:
            raise InputError(
                f"the implicit engine has no parameter {name!r}; "
                f"it has {', '.join(Settings._fields)}"
            )
        if name in _RANGES:
            least, most = _RANGES[name]
            if not (type(value) is int and least <= value <= most):
                raise InputError(
                    f"{name} must be a whole number from {least} to {most:,}, not {value!r}"
                )
        elif not isinstance(value, bool):
            raise InputError(f"{name} must be true or false, not {value!r}")
    return Settings(**parameters)
