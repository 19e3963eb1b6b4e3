"""Which findings open each pair's page, in what order, and what is the answer in a word?"""

from collections.abc import Iterator, Mapping

from reportgen.topics.convergence.trials.findings import sampling_of
from reportgen.topics.finding import Finding, Setting
from reportgen.topics.topic import EVERY_SHAPE, ProblemInputs, ProblemTopic, Rows, Tables
from reportgen.warehouse.connection import Row
from reportgen.warehouse.schema import literal

BENCHMARKS = ("bbobtorch", "bbob", "bits")
MOST_SENTENCES = 6


def compute(inputs: ProblemInputs) -> Mapping[str, Setting]:
    problem = literal(inputs.pairs[0]["problem"])
    kinds = inputs.by_algorithm(f"SELECT DISTINCT algorithm, kind FROM variables WHERE problem = {problem}")
    return {
        pair["algorithm"]: Setting(
            pair["suite"] in BENCHMARKS,
            all(row["kind"] == "binary" for row in kinds[pair["algorithm"]]),
            list(inputs.findings[pair["algorithm"]].values()),
        )
        for pair in inputs.pairs
    }


def tables(settings: Mapping[str, Setting], inputs: ProblemInputs) -> Tables:
    yield Rows(
        "opening",
        (
            {"algorithm": algorithm, "position": position, "finding": finding}
            for algorithm, setting in settings.items()
            for position, finding in enumerate(_leading(inputs.findings[algorithm], setting), 1)
        ),
    )
    yield Rows("answers", _answers(settings))


def _leading(findings: Mapping[int, Finding], setting: Setting) -> list[int]:
    places = {n: place for n, finding in findings.items() if (place := finding.lead(setting)) is not None}
    kept, room = [], MOST_SENTENCES
    for position in sorted(places, key=lambda n: (findings[n].dispensable, places[n])):
        if findings[position].length() <= room:
            kept.append(position)
            room -= findings[position].length()
    return sorted(kept, key=places.__getitem__)


def _answers(settings: Mapping[str, Setting]) -> Iterator[Row]:
    for algorithm, setting in settings.items():
        verdict, variables = next(
            filter(None, (f.verdict(setting) for f in setting.findings)), ("unclear", ())
        )
        sampling = sampling_of(setting)
        yield {"algorithm": algorithm, "verdict": verdict, "variables": variables} | {
            "by_importance": sampling.is_small,
            "has_path": sampling.has_path,
        }


TOPIC = ProblemTopic(package=__name__, version=4, shapes=EVERY_SHAPE, compute=compute, tables=tables)
