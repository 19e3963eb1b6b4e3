"""Which findings open each pair's page, and in what order?"""

from collections.abc import Mapping

from reportgen.topics.finding import Setting
from reportgen.topics.topic import Contest, ProblemTopic, Rows, Tables
from reportgen.warehouse.schema import literal

BENCHMARKS = ("bbobtorch", "bbob", "bits")


def compute(contest: Contest) -> Mapping[str, list[int]]:
    """For each algorithm, the positions of the findings that lead."""
    problem = literal(contest.pairs[0]["problem"])
    kinds = contest.by_algorithm(f"SELECT DISTINCT algorithm, kind FROM variables WHERE problem = {problem}")
    openings = {}
    for pair in contest.pairs:
        findings = contest.findings[pair["algorithm"]]
        is_bits = all(row["kind"] == "binary" for row in kinds[pair["algorithm"]])
        setting = Setting(pair["suite"] in BENCHMARKS, is_bits, list(findings.values()))
        places = {n: place for n, f in findings.items() if (place := f.lead(setting)) is not None}
        openings[pair["algorithm"]] = sorted(places, key=places.__getitem__)
    return openings


def tables(openings: Mapping[str, list[int]], contest: Contest) -> Tables:
    yield Rows(
        "opening",
        (
            {"algorithm": algorithm, "position": position, "finding": finding}
            for algorithm, findings in openings.items()
            for position, finding in enumerate(findings, 1)
        ),
    )


TOPIC = ProblemTopic(package=__name__, version=1, compute=compute, tables=tables)
