"""The changes that a pair's diagnosis and its problem's structure make worth testing. Many do harm."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from reportgen.core.study import ProblemSpec
from reportgen.core.words import label, listing
from reportgen.optimise.algorithm import BitAlgorithm, Trouble
from reportgen.optimise.options import rules
from reportgen.optimise.registry import ALGORITHMS, algorithm_class
from reportgen.store.manifest import Manifest
from reportgen.study.algorithms import POPULATIONS, with_settings
from reportgen.topics.advice.changes.findings import Move
from reportgen.topics.convergence.diagnosis.findings import DiagnosisFinding
from reportgen.topics.convergence.diagnosis.structure import is_separable
from reportgen.topics.finding import Finding
from reportgen.topics.solution.limits.findings import LimitsFinding

STARTS = 3
LEAST_GENERATIONS = 5  # for one start, or after the population has grown
ORDERS: dict[str, tuple[Move, ...]] = {
    "improving": ("longer", "fixed", "setting", "smaller", "algorithm"),
    "collapsed": ("starts", "larger", "setting", "fixed", "algorithm"),
    "stalled": ("setting", "fixed", "smaller", "algorithm", "starts", "larger"),
    "finished": ("shorter", "starts", "larger", "setting", "algorithm"),
    "unknown": ("starts", "larger", "setting", "fixed", "algorithm"),
}


@dataclass(frozen=True)
class Proposal:
    move: Move
    words: str
    entry: dict[str, Any]  # an [[algorithms]] entry, without its name


def study_entry(manifest: Manifest) -> dict[str, Any]:
    """The pair's own algorithm, without the options that are at their defaults."""
    if manifest.imported:
        return {}
    kind, settings = manifest.provenance["kind"], dict(manifest.provenance["settings"]["algorithm"])
    if kind in ALGORITHMS:
        known, head = rules(algorithm_class(kind).options_type), {"kind": kind}
        settings = {k: value for k, value in settings.items() if k not in known or value != known[k].default}
    else:
        key = "code" if kind == "own" else "pymoo"
        head = {key: settings.pop(key)}
    shape = {"population": manifest.provenance["population"], "generations": manifest.length}
    return with_settings(head, shape | settings)


def propose(manifest: Manifest, findings: Sequence[Finding], evaluations: int) -> list[Proposal]:
    """The likeliest first. `evaluations` is a run's budget, which all but two of the moves keep."""
    found = next((finding for finding in findings if isinstance(finding, DiagnosisFinding)), None)
    if found is None or (manifest.by_trial and found.kind != "improving"):
        return []
    state = "improving" if found.groups[0].trend == "too_short" and not manifest.imported else found.kind
    if state == "finished" and any(group.state == "improving" for group in found.large_groups()):
        state = "improving"  # what the other runs lack is time
    is_solved = all(group.evidence == "optimum" for group in found.groups)
    order = ("shorter",) if is_solved else ORDERS[state]
    entry = study_entry(manifest)
    trouble = Trouble(state, len(manifest.variables), is_separable(findings))
    held = {name for finding in findings if isinstance(finding, LimitsFinding) for name in finding.variables}
    found = replace(found, variables=tuple(name for name in found.variables if name not in held))
    made = [*_shapes(manifest, entry, found, evaluations)]
    if not manifest.imported:
        made += [*_settings(manifest, entry, trouble), *_algorithms(manifest, evaluations)]
    return [proposal for move in order for proposal in made if proposal.move == move]


def _shapes(
    manifest: Manifest, entry: dict[str, Any], found: DiagnosisFinding, evaluations: int
) -> Iterator[Proposal]:
    length, size = manifest.length, entry.get("population")

    def proposal(move: Move, words: str, **settings: Any) -> Proposal:
        return Proposal(move, words, entry | settings)

    if manifest.by_trial:
        yield proposal("longer", "running twice as many trials")
        return
    yield proposal("longer", "running twice as long", generations=2 * length)
    if found.enough and length > LEAST_GENERATIONS:
        yield stopping_after(max(found.enough, LEAST_GENERATIONS), entry)
    if length >= STARTS * LEAST_GENERATIONS and "starts" not in entry:
        yield proposal("starts", "restarting twice within the budget", starts=STARTS)
    if manifest.imported:
        yield proposal("larger", "twice the population for half as many generations")
        return
    if "pymoo" not in entry and size and evaluations == size * length:  # else the cost would be unknown
        if 2 * size <= POPULATIONS[1] and length // 2 >= max(LEAST_GENERATIONS, entry.get("starts", 1)):
            yield proposal(
                "larger", f"a population of {2 * size}", population=2 * size, generations=length // 2
            )
        if (half := size // 2) >= POPULATIONS[0]:
            yield proposal(
                "smaller", f"a population of {half}", population=half, generations=evaluations // half
            )
    idle = [
        v
        for v in manifest.variables
        if v.name in found.variables and v.low is not None and v.high is not None
    ]
    if 0 < len(idle) < len(manifest.variables) and "fixed" not in entry and found.kind != "finished":
        # At the middle, since the best run's values would leak the answer.
        middles = {v.name: float(f"{((v.low or 0) + (v.high or 0)) / 2:.12g}") for v in idle}
        yield proposal("fixed", f"fixing {listing(middles, 4)}", fixed=middles)


def stopping_after(generations: int, entry: dict[str, Any]) -> Proposal:
    return Proposal(
        "shorter", f"stopping after {generations:,} generations", entry | {"generations": generations}
    )


def _settings(manifest: Manifest, entry: dict[str, Any], trouble: Trouble) -> Iterator[Proposal]:
    if "kind" in entry:
        cls, stated = algorithm_class(entry["kind"]), manifest.provenance["settings"]["algorithm"]
        options = cls.options_type(**{key: stated[key] for key in rules(cls.options_type) if key in stated})
        now, changes = vars(options), list(cls.remedies(options, trouble))
    else:  # what the user's options mean is unknown, but a share stays one when it is lowered
        now = entry.get("options", {})
        changes = [
            {key: value / 4} for key, value in now.items() if isinstance(value, float) and 0 < value <= 1
        ]
    for change in changes:
        short = {key: float(f"{v:.2g}") if isinstance(v, float) else v for key, v in change.items()}
        if new := {key: value for key, value in short.items() if value != now[key]}:
            yield Proposal("setting", _in_words(new, now), with_settings(entry, new))


def _in_words(new: dict[str, Any], now: dict[str, Any]) -> str:
    (key, value), *others = new.items()
    if others or not isinstance(value, float):
        return "setting " + listing(f"{key} to {label(value)}" for key, value in new.items())
    return f"{'lowering' if value < now[key] else 'raising'} {key} to {value:g}"


def _algorithms(manifest: Manifest, evaluations: int) -> Iterator[Proposal]:
    is_bits = all(variable.kind == "binary" for variable in manifest.variables)
    size = manifest.provenance["population"]
    problem = ProblemSpec(manifest.problem, "objective", "", manifest.variables)
    for kind in (kind for kind in ALGORITHMS if algorithm_class(kind).suits(problem)):
        cls = algorithm_class(kind)
        if (
            kind != manifest.provenance["kind"]
            and issubclass(cls, BitAlgorithm) == is_bits
            and evaluations >= size
        ):
            entry = {"kind": kind, "population": size, "generations": evaluations // size}
            yield Proposal("algorithm", f"switching to {cls.name}", entry)
