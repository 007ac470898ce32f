"""How a machine that came from a waveform is clocked and reset."""

from typing import Literal, NamedTuple


class Clocking(NamedTuple):
    clock: str = "clk"
    edge: Literal["rising", "falling"] = "rising"
    reset: str | None = "rst"
    """None if the block has no reset."""
    reset_level: Literal["high", "low"] = "high"
    asynchronous: bool = False
    """Whether the reset acts without a clock edge."""
