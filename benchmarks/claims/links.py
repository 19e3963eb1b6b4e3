"""Permutations: the best order, the links' shares and the backbone."""

import itertools
from collections import Counter

import numpy as np

from claims.claim import Checks, claim, equal, near
from claims.pages import PairPage


def _links(order: list[str], kind: str, is_closed: bool) -> set[object]:
    if kind == "at":
        return {(item, str(place)) for place, item in enumerate(order, 1)}
    if kind == "before":
        return set(itertools.combinations(order, 2))
    return set(map(frozenset, itertools.pairwise(order + order[:1] * is_closed)))


@claim(PairPage, "best_order", "backbone")
def shared_links(page: PairPage) -> Checks:
    for best, f in zip(page.findings("best_order"), page.findings("backbone"), strict=True):
        items, link = page.variables[0]["choices"], frozenset if best.kind == "next_to" else tuple
        ends = [_links([items[int(i)] for i in x], best.kind, best.is_closed) for x in page.final_x]
        counts, rows = Counter(each for end in ends for each in end), page.stored("links")
        yield near("the best fitness", page.sign * best.fitness, page.finals.min(), 1e-9 * abs(best.fitness))
        own = _links(best.items, best.kind, best.is_closed)
        yield own in [ends[run] for run in np.flatnonzero(page.finals == page.finals.min())], "not the best"
        for row in rows:
            share = counts[link((row["first"], row["second"]))] / len(ends)
            yield near(f"the share of {row['first']}, {row['second']}", row["share"], share, 1e-9)
        backbone = [link((row["first"], row["second"])) for row in rows if row["backbone"]]
        good = [ends[run] for run in np.argsort(page.finals, kind="stable")[: f.good]]
        yield equal("the backbone's size", (f.size, f.links), (len(backbone), len(own)))
        yield all(sum(each in end for end in good) >= 0.9 * f.good for each in backbone), "a rare link"
        tied = np.flatnonzero(np.isclose(page.finals, page.finals.min(), rtol=1e-10, atol=0))
        yield all(ends[run].issuperset(backbone) for run in tied), "an optional link"
        yield f.good >= len(tied), "a run that ties with the best is not among the good ones"
        if f.size:
            yield f"backbone: {len(backbone)} of the {len(own)} " in page.text, "the backbone is misprinted"
        for dearest in f.dearest[:1]:
            yield equal("the dearest link's cost", dearest["cost"], max(row["cost"] or 0 for row in rows))


@claim(PairPage, "rearrangements")
def rearranged(page: PairPage) -> Checks:
    for f in page.findings("rearrangements"):
        shares = sorted((row["share"] for row in page.stored("rearrangements")), reverse=True)
        yield near("the sum of the shares", 1, sum(shares), 1e-6)
        yield equal("the rearrangements", f.count, len(shares))
        yield sum(shares[: f.for_half]) >= 0.5 > sum(shares[: f.for_half - 1]), "not the fewest for half"
