"""The robot worlds of Oliveira and Edwards's section 4.3.

What the robot senses depends only on where it is, so a world is a Moore machine at heart. The
paper's specifications put outputs on transitions, so the default is the Mealy machine that
reports what is sensed after each action. Either kind is minimal.
"""

from collections.abc import Callable, Mapping, Sequence

from minfsm.core.kinds import Kind
from minfsm.core.machine import Machine, Transition
from minfsm.generate.arguments import MOST_TRANSITIONS, check_kind, check_whole

_MOST_ROOMS = 18
_WIDEST_BOARD = 700


def rooms(n: int, kind: Kind = "mealy") -> Machine:
    """A ring of `n` rooms, dark at first; the robot senses the light where it is. 2ⁿ states."""
    check_whole("rooms", n, 1, _MOST_ROOMS)
    # A state has a bit for each light, counted rightwards from the robot's room.
    actions: dict[str, Callable[[int], int]] = {
        "toggle": lambda lights: lights ^ 1,
        "right": lambda lights: lights >> 1 | (lights & 1) << (n - 1),
        "left": lambda lights: (lights << 1) % 2**n | lights >> (n - 1),
    }
    return _world(kind, [str(lights & 1) for lights in range(2**n)], actions)


def checkerboard(n: int, kind: Kind = "mealy") -> Machine:
    """An `n`×`n` torus whose white squares look alike and black ones differ. n² states."""
    check_whole("the board's width", n, 1, _WIDEST_BOARD)

    def move(down: int, right: int) -> Callable[[int], int]:
        return lambda square: (square // n + down) % n * n + (square + right) % n

    actions = {"left": move(0, -1), "right": move(0, 1), "up": move(-1, 0), "down": move(1, 0)}
    squares = [f"black{at}" if sum(divmod(at, n)) % 2 else "white" for at in range(n * n)]
    return _world(kind, squares, actions)


def counter(n: int, kind: Kind = "mealy") -> Machine:
    """A ring of `n` rooms; the robot senses 1 only in the last. n states."""
    check_whole("rooms", n, 1, MOST_TRANSITIONS // 2)
    actions: dict[str, Callable[[int], int]] = {
        "right": lambda room: (room + 1) % n,
        "stay": lambda room: room,
    }
    return _world(kind, ["0"] * (n - 1) + ["1"], actions)


def _world(
    kind: Kind, sensed: Sequence[str], actions: Mapping[str, Callable[[int], int]]
) -> Machine:
    check_kind(kind, ("mealy", "moore"))
    mealy = kind == "mealy"
    transitions = [
        Transition(state, name, act(state), sensed[act(state)] if mealy else None)
        for state in range(len(sensed))
        for name, act in actions.items()
    ]
    return Machine.build(kind, [None] * len(sensed) if mealy else sensed, transitions)
