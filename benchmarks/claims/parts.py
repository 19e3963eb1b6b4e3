"""Groups, directions, scales and the endgame."""

import re

import numpy as np

from claims.claim import Checks, claim, equal, near
from claims.credit import is_among
from claims.pages import PairPage, ProblemPage
from reportgen.problems.bbob import BbobTorch


@claim(PairPage, "parts")
def parts_as_stored(page: PairPage) -> Checks:
    for f in page.findings("parts"):
        groups = page.stored("parts", "kind = 'group' ORDER BY position")
        yield equal("the groups", f.groups, [row["variables"] for row in groups if row["named"]])
        if groups:
            yield near("the sum of the groups' shares", 1, sum(row["share"] for row in groups), 0.05)
            home = {name: row["position"] for row in groups for name in row["variables"]}
            across = [r for r in page.stored("couplings") if home[r["variable"]] != home[r["other"]]]
            yield equal("the interactions between groups", len(across), 0)
        directions = page.stored("parts", "kind = 'direction' ORDER BY position")
        for said, row in zip(f.combinations, directions, strict=True):
            weights = dict(zip(row["variables"], row["scaled_weights"], strict=True))
            named = [name for name in weights if name in said["rising"] + said["falling"]]
            heaviest = sorted(weights, key=lambda name: -abs(weights[name]))[: len(named)]
            yield equal("the heaviest variables", sorted(named), sorted(heaviest))
            yield equal("those that rise", sorted(said["rising"]), sorted(n for n in named if weights[n] > 0))
        for pattern, shares in (
            (r"(?:It|Each) earned (?:(\d+)% to )?(all|\d+)%? of the gain", f.shares),
            (r"combinations? of the \w+ earned (all|\d+)%? of", [sum(row["share"] for row in directions)]),
            (r"fine detail leaves (all|\d+)%? of", [row["coarse_share"] for row in page.stored("scales")]),
        ):
            if found := re.search(pattern, page.text):
                yield all(is_among(p, shares) for p in found.groups() if p), f"'{found[0]}', but {shares}"
        for row in page.stored("scales"):
            yield near("the share that survives a blur", f.coarse["value"], row["coarse_share"], 1e-9)


@claim(PairPage, "parts")
def directions_by_the_objective(page: PairPage) -> Checks:
    pair, rows = page.pair, page.stored("parts", "kind = 'direction'")
    for f in page.findings("parts") if rows and pair["suite"] == "bbobtorch" else ():
        runs = np.flatnonzero(page.finals < page.starts)[:100]
        runs, axes = runs[1::2] if f.held_out else runs, np.array([row["weights"] for row in rows])
        moved = page.first_x[runs]
        for _ in range(50):  # a move that meets a bound goes on along it
            moved = np.clip(moved + (page.final_x[runs] - moved) @ axes.T @ axes, -5, 5)
        objective = BbobTorch(int(pair["function"]), pair["dimension"], pair["instance"])
        gained = page.starts[runs] - objective(moved).fitness
        true = gained.sum() / (page.starts - page.finals)[runs].sum()
        yield near("the share that the directions recover", f.recovered["value"], true, 0.01)


@claim(PairPage, "decades")
def powers_of_ten(page: PairPage) -> Checks:
    for f in page.findings("decades"):
        best = page.sign * page.pair["optimum"] if f.kind == "optimum" else page.finals.min()
        gaps = np.median(page.best_so_far[np.isfinite(page.best_so_far[:, -1])], axis=0) - best
        for decade in f.decades:
            reached = int(np.argmax(gaps <= 10.0 ** decade["power"]))
            yield equal(f"the generation of 1e{decade['power']}", decade["generation"], reached)


@claim(ProblemPage, "anatomy")
def same_account(page: ProblemPage) -> Checks:
    for f in page.findings("anatomy"):
        rows = page.stored("findings", f"topic = 'parts' AND kind = '{f.kind}'")
        untold = {f.algorithm, *f.others} - {row["algorithm"] for row in rows}
        yield equal("the algorithms that give another account", untold, set())
