"""Who earned the gain."""

import re

import numpy as np

from claims.claim import Checks, claim, equal, near
from claims.pages import PairPage
from claims.printed import NUMBER, SAME_SENTENCE, rounds_to, value
from reportgen.problems.bbob import BbobTorch


def is_among(printed: str, shares: list[float]) -> bool:
    """A percentage without its sign, or "all"."""
    return any(share >= 0.995 if printed == "all" else rounds_to(share, value(printed)) for share in shares)


@claim(PairPage, "credit")
def credited_variables(page: PairPage) -> Checks:
    """Those named lead the stored credit, and "most" is over half."""
    for f in page.findings("credit"):
        if f.kind == "unclear":
            continue
        span, shares = f"{f.from_threshold:.0%}–{f.threshold:.0%}", page.credit(f.from_threshold, f.threshold)
        yield near(f"the sum of the shares in {span}", sum(shares.values()), 1, 1e-3)
        yield near(f"the largest share in {span}", f.largest_share, max(shares.values()))
        for name, share in zip(f.contributors, f.contributor_shares, strict=True):
            yield near(f"{name}'s share in {span}", share, shares[name])
        passed_over = [name for name in shares if name not in (*f.variables, *f.contributors)]
        rival = max(passed_over, key=shares.__getitem__, default=None)
        for name in (*f.variables, *f.contributors) if rival else ():
            yield (
                shares[name] >= shares[rival] - 1e-9,
                f"{span} names {name} ({shares[name]:.1%}) and not {rival} ({shares[rival]:.1%})",
            )
        if f.kind == "few":
            earned = sum(shares[name] for name in f.variables)
            yield earned > 0.5, f"{f.variables} earned most of {span}, but have {earned:.1%} of the credit"
            yield f.recovered["value"] > 0.5, f"{f.variables} earned most of {span}, but give {f.recovered}"


@claim(PairPage, "credit")
def credited_runs(page: PairPage) -> Checks:
    gaining = int((page.finals < page.starts).sum())
    for f in page.whole_credit:
        yield equal("the number of runs that gained", f.gaining_runs, gaining)
    for f in page.findings("credit"):
        yield f.runs + f.outsized <= f.gaining_runs <= gaining, f"credit rests on {f.runs} of {gaining} runs"


@claim(PairPage, "credit", "path")
def printed_shares(page: PairPage) -> Checks:
    """Each printed share is a stored one, and a ceiling is that of some span."""
    recovered = [f.recovered["value"] for f in page.findings("credit", "path", "front_credit") if f.recovered]
    moving = rf"(?:(?:[Mm]oving|[Cc]hanging) only {SAME_SENTENCE}|That change alone)"
    for found in re.finditer(rf"{moving} gives (all|{NUMBER})\b", page.text):
        yield is_among(found[1], recovered), f"'{found[0]}' is not stored"
    spans = [page.credit(f.from_threshold, f.threshold) for f in page.findings("credit")]
    ceilings = [100 * max(span.values()) for span in spans if span]
    for found in re.finditer(r"No share is above (\d+)%", page.text):
        yield any(-1e-6 <= int(found[1]) - top <= 1 for top in ceilings), f"'{found[0]}', but {ceilings}"
    for found in re.finditer(r"The largest share, (all|\d+)%?, went to", page.text):
        yield is_among(found[1], [max(page.credit(0, 1).values())]), f"'{found[0]}' is not stored"


@claim(PairPage, "credit")
def recovered_by_objective(page: PairPage) -> Checks:
    """Moves only the named variables over the whole run, and calls the objective."""
    pair = page.pair
    for f in page.whole_credit:
        if pair["suite"] != "bbobtorch" or f.method != "objective" or not f.recovered or f.outsized:
            continue
        shares = page.credit(0, 1)
        moved = f.variables or sorted(shares, key=shares.__getitem__, reverse=True)[: f.tested]
        runs = np.flatnonzero(page.finals < page.starts)[: f.runs]
        if f.variables and f.held_out:
            runs = runs[1::2]
        objective = BbobTorch(int(pair["function"]), pair["dimension"], pair["instance"])
        mixed = np.where(np.isin(page.names, moved), page.final_x[runs], page.first_x[runs])
        gained = page.starts[runs] - objective(mixed).fitness
        true = gained.sum() / (page.starts - page.finals)[runs].sum()
        yield near(f"the share that {moved} recover", f.recovered["value"], true, 0.005 * max(1, abs(true)))


@claim(PairPage, "credit")
def directions(page: PairPage) -> Checks:
    """What the runs "mostly" did, over half of them did."""
    for f in page.whole_credit if "The runs mostly" in page.text else ():
        moves = (page.final_x - page.first_x)[page.finals < page.starts]
        for key, sign in (("rose", 1), ("fell", -1)):
            for name in getattr(f, key):
                did = int((sign * moves[:, page.names.index(name)] > 0).sum())
                yield 2 * did > len(moves), f"{name} mostly {key}, but only in {did} of {len(moves)} runs"
