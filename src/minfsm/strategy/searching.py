"""The exact search, taken up again once the minimum is known."""

from collections.abc import Generator
from contextlib import closing

from minfsm.analysis.task import Work
from minfsm.core.errors import EngineError
from minfsm.core.tree import PrefixTree
from minfsm.engines.search import Search


def prepared_search(tree: PrefixTree, minimum: int) -> Generator[int, None, Search]:
    """The small sizes cost little, and teach the search where to start on the last two."""
    search = Search(tree)
    for size in range(len(search.clique), minimum - 1):
        yield from rule_out(search, size)
    return search


def rule_out(search: Search, size: int) -> Work:
    with closing(search.mappings(size)) as events:
        for event in events:
            if not isinstance(event, int):
                raise EngineError("a machine fits that is smaller than the proven minimum")
            yield event
