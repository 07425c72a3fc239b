"""Whether what holds now ranks ahead of what it replaced."""

from collections.abc import Mapping, Sequence
from math import inf

from pytest_memeval.scoring.citations import Citations
from pytest_memeval.scoring.gold import Gold
from pytest_memeval.scoring.rank_metrics import Scores


def precedence(
    gold: Gold, cited: Citations, units: Mapping[str, str], cutoffs: Sequence[int]
) -> Scores:
    """The shares of a question's changes for which the new, or the old, is the first found.

    An empty reply earns neither, and an item that says that it is history is not stale.
    """
    scores: Scores = {}
    # Ids in one item come in no order that counts. The lines of one text do.
    by_line = cited.basis == "text"
    served = [
        ((place, line * by_line), units.get(event, ""), place in cited.former)
        for place, events in enumerate(cited.items)
        for line, event in enumerate(events)
    ]
    for k in cutoffs:
        top = set(cited.ranking(units, k))
        current = stale = 0
        for change in gold.changes:
            found = [one for one in served if one[1] in top]
            new = [at for at, unit, former in found if unit in change.new and not former]
            old = [at for at, unit, former in found if unit in change.old and not former]
            if min(old, default=(inf,)) < min(new, default=(inf,)):
                stale += 1
            elif new:
                current += 1
        scores[f"{gold.unit}.current_first@{k}"] = current / len(gold.changes)
        scores[f"{gold.unit}.stale_first@{k}"] = stale / len(gold.changes)
    return scores
