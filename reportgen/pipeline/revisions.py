"""An objective is what it returns: the same source with other values is another revision of the problem.

A revision is part of the problem's key, and so of the keys of its runs, journals, results and advice.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reportgen.core.errors import ObjectiveError
from reportgen.core.names import slug
from reportgen.core.study import Pair, ProblemSpec
from reportgen.pipeline import identity
from reportgen.pipeline.samples import SECONDS, Holdings, Sample, means, sample_of
from reportgen.pipeline.stored import Stored
from reportgen.problems.pace import duration
from reportgen.problems.supervised import Helpers
from reportgen.store.experiments import Shelf
from reportgen.store.folder import Folder
from reportgen.store.trajectories import footer, is_readable

MOST_TRIED = 4  # the revision in use, and the latest others


@dataclass(frozen=True)
class Revision:
    number: int = 0
    has_changed: bool = False  # from the one that was in use
    is_new: bool = False
    unchecked: Sample | None = None  # the objective failed on it, so the pairs' own steps must try


def find_revisions(
    pairs: Sequence[Pair], folder: Folder, stored: Stored, helpers: Helpers | None, say: Callable[[str], None]
) -> dict[str, Revision]:
    """By the names of the problems that have the user's code."""
    alike: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        if pair.problem.code:
            alike[identity.problem_key(pair.problem)].append(pair)
    found: dict[str, Revision] = {}
    for key, group in alike.items():
        holdings = _holdings(key, group, folder, stored)
        held = (stored.pairs[pair.names].provenance for pair in group if pair.names in stored.pairs)
        in_use = {identity.revision_in(made.get("problem_key"), key) for made in held}
        order = sorted(holdings, key=lambda number: (number in in_use, number), reverse=True)
        revision = _matching(group[0].problem, {n: holdings[n] for n in order}, helpers, say)
        found |= {pair.problem.name: revision for pair in group}
    return found


def revised(pair: Pair, revision: Revision) -> Pair:
    return replace(pair, problem=replace(pair.problem, revision=revision.number))


def _matching(
    problem: ProblemSpec, holdings: dict[int, Holdings], helpers: Helpers | None, say: Callable[[str], None]
) -> Revision:
    """`holdings` has the revision in use first."""
    for place, number in enumerate(list(holdings)[:MOST_TRIED]):
        sample = sample_of(holdings[number], len(problem.objectives) or 1)
        if sample is None:
            if place:
                continue
            return Revision(number)  # nothing is left of it to be reused
        if (least := len(sample.x) * sample.seconds) > SECONDS / 2:
            most = duration(least * means(sample.seconds)[1])
            times = f"about {duration(least)}, or {most} or more if values differ"
            say(f"Checking the objective of {problem.name} against stored runs: {times}.")
        try:
            if not sample.is_outdated(problem, helpers):
                return Revision(number, has_changed=bool(place))
        except ObjectiveError:
            if not place:
                return Revision(number, unchecked=sample)
    return Revision(max(holdings) + 1, has_changed=True, is_new=True) if holdings else Revision()


def _holdings(key: str, pairs: Sequence[Pair], folder: Folder, stored: Stored) -> dict[int, Holdings]:
    """By revision. Pairs that the study no longer lists count too, as they share the problem's page."""
    # Earlier releases' files do not name their problem, so those are found by the study and the manifests.
    keys: dict[Path, str | None] = {folder.root / identity.directory(pair): key for pair in pairs}
    names = {pair.problem.name for pair in pairs}
    for name in names:
        for home in (folder.trajectories / slug(name)).glob("*/"):
            if readable := next(filter(is_readable, home.glob("runs-*.parquet")), None):
                keys[home] = footer(readable).get("problem_key", keys.get(home))
    manifests = [old for old in stored.pairs.values() if old.problem in names and not old.imported]
    keys |= {old.path(folder).parent: old.provenance.get("problem_key") for old in manifests}
    holdings: dict[int, Holdings] = defaultdict(Holdings)
    for home, its_key in keys.items():
        shelf = Shelf.beside(folder, home.relative_to(folder.root).as_posix())
        files = set(home.glob("run*.parquet"))
        is_held = files or shelf.path.exists() or any(old.path(folder).parent == home for old in manifests)
        if is_held and (number := identity.revision_in(its_key, key)) is not None:
            holdings[number].files |= files
            holdings[number].shelves.append(shelf)
    for path in (folder.state / "journals").glob(f"*/{key}*.jsonl"):
        if (number := identity.revision_in(path.name.partition("-")[0], key)) is not None:
            holdings[number].journals.append(path)
    return holdings
