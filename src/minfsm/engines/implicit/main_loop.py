"""The improved algorithm's main loop (Figure 3.11)."""

from minfsm.engines.implicit.mappings import Mappings
from minfsm.engines.implicit.settings import Settings
from minfsm.engines.implicit.simulation import discard_inconsistent, finish

# After this many covered transitions in a row, simulation is the cheaper way through the rest.
_SETTLED = 16


def restrict_to_valid(mappings: Mappings, settings: Settings) -> None:
    """Leave in F exactly the mappings that meet the output and transition requirements."""
    too_large = settings.simulate_above
    covered_in_a_row = 0
    for node in mappings.order:
        covered_in_a_row = covered_in_a_row + 1 if mappings.process(node) else 0
        if not mappings.valid.satisfiable():
            return
        if covered_in_a_row == _SETTLED:
            break
        if settings.simulation and mappings.diagrams.size(mappings.valid) > too_large:
            discard_inconsistent(mappings)
            too_large = max(too_large, 2 * mappings.diagrams.size(mappings.valid))
    finish(mappings)
