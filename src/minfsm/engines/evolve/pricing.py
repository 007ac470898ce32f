"""What a state must earn under noise, where one more always buys a few more hits.

The price follows from description length: writing a state down takes some nats, and so does
listing an observation as wrong.
"""

import math
from collections import Counter

from minfsm.engines.evolve.cases import Cases
from minfsm.engines.evolve.population import Individual

# A poor machine's misses are mostly its own. Taking them all for noise would price out any state.
_HIGHEST_RATE = 0.2


def state_price(cases: Cases, best: Individual | None, noise: str | float) -> tuple[float, float]:
    """The price in nats and in hits. With noise "auto", the rate is that of the best machine."""
    one_hit = cases.vote / cases.unit
    rate = _HIGHEST_RATE if isinstance(noise, str) else noise
    if best and isinstance(noise, str):
        rate = min(rate, 1 - int(best.hits) / max(1, int(cases.most_hits)))
    rate = max(rate, 1 / (cases.all_votes + 4))
    seen = Counter(cases.cell_question).values()
    wrong_values = max(1.0, sum(seen) / max(1, len(seen)) - 1)
    miss = math.log((1 - rate) / rate * wrong_values)
    # States have no names, which saves about one next-state gene in each row.
    targets = int(cases.inputs - 1) * math.log(1 + (best.states if best else 1))
    nats = max(1.0, targets + sum(map(math.log, seen)))
    return nats, nats / miss * one_hit
