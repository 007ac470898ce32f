"""What an engine may assume about workers. This base class is the pool that has none."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")


class Pool:
    remote = False
    """Whether the workers are other machines', so that this process should only direct them."""

    def room(self) -> int:
        """How many calls may be away at once. At 0, those that are away will never return."""
        return 0

    def submit(self, function: Callable[[Any, Any], T], shared: object, own: object) -> "Future[T]":
        """Start `function(shared, own)`. A worker is sent the same `shared` only once."""
        raise NotImplementedError

    def result(self, future: "Future[T]") -> T | None:
        """What a call returned, or None if it was lost and must be made again."""
        return None

    def wait(self, futures: "Iterable[Future[Any]]") -> None:
        """Sleep until one of the calls ends, for a few milliseconds at most."""
        from concurrent.futures import FIRST_COMPLETED, wait

        wait(futures, 0.01, FIRST_COMPLETED)

    def close(self) -> None:
        """End the workers' work."""
