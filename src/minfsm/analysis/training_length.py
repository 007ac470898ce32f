"""How much data to record: section 3.1 of Araújo, Mesquita and Pedroza."""

import math

from minfsm.core.errors import InputError

_MOST = 1_000_000


def training_length(states: int, inputs: int) -> int:
    """About how many random steps it takes to exercise every transition of such a machine.

    It is the expected number of draws to see every state, times that to see every input. A rule
    of thumb: it takes all states to be equally easy to reach, so overestimate their number.
    """
    return round(_draws_to_see_all("states", states) * _draws_to_see_all("inputs", inputs))


def _draws_to_see_all(name: str, count: int) -> float:
    if not (isinstance(count, int) and 1 <= count <= _MOST):
        raise InputError(f"{name} must be a whole number from 1 to {_MOST:,}, not {count!r}")
    return count * math.fsum(1 / seen for seen in range(1, count + 1))
