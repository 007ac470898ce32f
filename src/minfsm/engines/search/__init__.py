"""Exact search: backtracking over merges anywhere in the tree, for each size in turn."""

from minfsm.engines.search.sizes import Search, run

__all__ = ["Search", "run"]
