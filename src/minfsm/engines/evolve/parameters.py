"""The engine's parameters. A setup is a choice of values; all setups run the same code."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

from minfsm.core.errors import InputError
from minfsm.core.options import Options


@dataclass(frozen=True)
class Parameters:
    """The defaults are the paper's, from its section 4. docs/evolution.md explains each."""

    population: int = 200
    elite: int = 1
    pressure: float = 2.0
    rates: tuple[float, ...] = (0.65, 0.05, 0.30)
    """Of crossover, mutation and reproduction."""
    crossover: str = "subtrees"
    crossover_points: int = 2
    mutation_points: int = 1
    weights: tuple[float, ...] | None = None

    escape: bool = True
    escape_rates: tuple[float, ...] = (0.60, 0.15, 0.25)
    window: int = 50
    gradient: float = 0.1
    cutoff: float = 0.95
    penalty: float = 0.5
    penalty_generations: int = 50
    similarity: float = 0.27
    memory: int = 0

    derive_outputs: bool = False
    local_search: bool = False
    dissolve_rate: float = 0.0
    deepening_rate: float = 0.0
    shrink_patience: int = 0
    state_cost: float | None = None
    growth: float = 1.25
    growth_patience: int = 300
    patience: int = 1000


def choose_parameters(options: Options, states: int) -> Parameters:
    """The setup's values for a chromosome of this size, with the user's laid over them."""
    setups = {
        "paper": Parameters(),
        "operators": Parameters(penalty=1.0),
        "plain": Parameters(escape=False),
        "tuned": _tuned(states),
    }
    chosen = replace(setups[options.setup], **_checked(options.parameters))
    if chosen.elite >= chosen.population:
        raise InputError(f"elite must be below population, which is {chosen.population}")
    if chosen.local_search and not chosen.derive_outputs:
        raise InputError("local_search needs derive_outputs; set both or neither")
    return chosen


def _tuned(states: int) -> Parameters:
    return Parameters(
        population=max(3, 6 - states // 10),
        rates=(0.3, 0.7, 0.0),
        escape_rates=(0.1, 0.9, 0.0),
        mutation_points=1 + states // 4,
        window=4 + states // 2,
        gradient=1e-9,
        cutoff=1.0,
        penalty_generations=1,
        similarity=0.7,
        memory=16,
        derive_outputs=True,
        local_search=True,
        dissolve_rate=0.5,
        deepening_rate=0.5,
        shrink_patience=max(3, min(states * states // 4, 60)),
        growth_patience=5,
        patience=30 + states,
    )


_LARGEST = 10**9
_Rule = tuple[str, Callable[[Any], bool]]


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _whole(least: int, most: int = 1_000_000) -> _Rule:
    return (
        f"a whole number from {least} to {most:,}",
        lambda value: _between(least, most)[1](value) and isinstance(value, Integral),
    )


def _between(least: float, most: float = _LARGEST) -> _Rule:
    return (
        f"a number from {least} to {most:,}",
        lambda value: _is_number(value) and least <= value <= most,
    )


def _all_between(values: Any, least: float, most: float) -> bool:
    return isinstance(values, tuple) and all(map(_between(least, most)[1], values))


_SWITCH: _Rule = ("True or False", lambda value: isinstance(value, bool))
_RATES: _Rule = (
    "the rates of crossover, mutation and reproduction, which add up to 1",
    lambda rates: _all_between(rates, 0, 1) and len(rates) == 3 and math.isclose(sum(rates), 1),
)
_RULES: dict[str, _Rule] = {
    "population": _whole(2),
    "elite": _whole(0),
    "pressure": _between(1, 2),
    "rates": _RATES,
    "crossover": ('"subtrees" or "segment"', lambda value: value in ("subtrees", "segment")),
    "crossover_points": _whole(1, 1000),
    "mutation_points": _whole(1, 1000),
    "weights": (
        "a list of numbers from 1e-9 to 1e9, one for each trace",
        lambda weights: _all_between(weights, 1 / _LARGEST, _LARGEST),
    ),
    "escape": _SWITCH,
    "escape_rates": _RATES,
    "window": _whole(1),
    "gradient": _between(0),
    "cutoff": _between(0, 1),
    "penalty": _between(0, 1),
    "penalty_generations": _whole(1),
    "similarity": _between(0, 1),
    "memory": _whole(0, 1000),
    "derive_outputs": _SWITCH,
    "local_search": _SWITCH,
    "dissolve_rate": _between(0, 1),
    "deepening_rate": _between(0, 1),
    "shrink_patience": _whole(0),
    "state_cost": _between(0),
    "growth": _between(1, 10),
    "growth_patience": _whole(1),
    "patience": _whole(1),
}


def _checked(given: Mapping[str, Any]) -> dict[str, Any]:
    """The user's values as plain Python ones, which is all that compiled code takes."""
    if not isinstance(given, Mapping):
        raise InputError(f"parameters must be a dict, not {given!r}")
    checked = {}
    for name, value in given.items():
        if name not in _RULES:
            raise InputError(f"evolve has no parameter {name!r}; it has {', '.join(_RULES)}")
        wanted, holds = _RULES[name]
        listed = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
        plain: Any = tuple(value) if listed else value
        if not holds(plain):
            raise InputError(f"{name} must be {wanted}, not {value!r}")
        if listed:
            plain = tuple(map(float, plain))
        elif _is_number(plain):
            plain = int(plain) if Parameters.__annotations__[name] is int else float(plain)
        checked[name] = plain
    return checked
