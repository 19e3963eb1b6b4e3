"""Working out the problems' topics from the warehouse's rows."""

from collections import defaultdict
from collections.abc import Iterable

from reportgen.core.containment import Contained
from reportgen.pipeline.renewal import as_arrow
from reportgen.present.report import dimension_of
from reportgen.topics.comparison.spaces.changes import is_one_objective
from reportgen.topics.finding import Finding
from reportgen.topics.registry import PROBLEM_TOPICS, read_findings, schema
from reportgen.topics.topic import ProblemInputs, Rows, Tables, shape_of
from reportgen.warehouse.arrow import insert
from reportgen.warehouse.connection import Connection, Row, fetch
from reportgen.warehouse.schema import in_scope, literal


def stale_problems(connection: Connection) -> set[str]:
    versions = ", ".join(f"({literal(topic.name)}, {topic.version})" for topic in PROBLEM_TOPICS)
    rows = fetch(
        connection,
        f"""SELECT DISTINCT problem FROM (FROM pairs, (VALUES {versions}) AS wanted(topic, version))
        ANTI JOIN topic_versions USING (algorithm, problem, topic, version)""",
    )
    return {row["problem"] for row in rows}


def renew_problems(connection: Connection, problems: Iterable[str]) -> None:
    """No transaction may be open: a query that fails spoils it, so each problem has its own."""
    for problem in sorted(problems):
        failed: set[str] = set()
        connection.execute("BEGIN")
        while failing := _renew_problem(connection, f"problem = {literal(problem)}", failed):
            failed.add(failing)
            connection.execute("ROLLBACK; BEGIN")
        connection.execute("COMMIT")


def _renew_problem(connection: Connection, where: str, failed: set[str]) -> str | None:
    """All its topics but those that have `failed`. It stops at the next to fail, and returns its name."""
    topics = ", ".join(literal(topic.name) for topic in PROBLEM_TOPICS)
    for table in in_scope(schema(), "problem"):
        connection.execute(f"DELETE FROM {table} WHERE {where}")
    connection.execute(f"DELETE FROM topic_versions WHERE {where} AND topic IN ({topics})")
    pairs = fetch(connection, f"FROM pairs WHERE {where} ORDER BY listed DESC, problem_key, algorithm")
    return _renew(_inputs(connection, pairs, where), failed) if pairs else None


def _inputs(connection: Connection, pairs: list[Row], where: str) -> ProblemInputs:
    names = fetch(
        connection, f"SELECT algorithm, list(variable) AS names FROM variables WHERE {where} GROUP BY 1"
    )
    variables = defaultdict(list, {row["algorithm"]: row["names"] for row in names})

    def has_like_variables(pair: Row, first: Row) -> bool:
        """A later study may hold some of them fixed, and so not log them."""
        return dimension_of(pair) == dimension_of(first) or (
            pair["engine"] == first["engine"] == "recorded"
            and not pair["permutation"]
            and all(pair[key] == first[key] for key in ("fitness_name", "objectives", "contexts"))
            and is_one_objective(variables[pair["algorithm"]], variables[first["algorithm"]])
        )

    # Those on the same definition of the problem as the first. Imported runs are taken at their word.
    rivals = [
        pair
        for pair in pairs
        if pair["problem_key"] in (pairs[0]["problem_key"], None)
        and all(pair[key] == pairs[0][key] for key in ("maximise", "maximised", "permutation"))
        and has_like_variables(pair, pairs[0])
    ]
    findings: dict[str, dict[int, Finding]] = defaultdict(dict)
    for row in fetch(connection, f"FROM findings WHERE {where} ORDER BY position"):
        findings[row["algorithm"]] |= read_findings([row])
    where += f" AND algorithm IN ({', '.join(literal(pair['algorithm']) for pair in rivals)})"
    return ProblemInputs(connection, pairs, rivals, where, findings)


def _renew(inputs: ProblemInputs, failed: set[str]) -> str | None:
    def store(tables: Tables) -> None:
        for name, table in as_arrow(tables, {"problem": inputs.pairs[0]["problem"]}).items():
            insert(inputs.connection, name, table)

    findings: list[Finding] = []
    for topic in (topic for topic in PROBLEM_TOPICS if shape_of(inputs.pairs[0]) in topic.shapes):
        with Contained(f"the topic {topic.name} of {inputs.pairs[0]['problem']}") as block:
            if topic.name not in failed:
                result = topic.compute(inputs)
                store(topic.tables(result, inputs))
                findings += (finding.checked() for finding in topic.findings(result, inputs))
        if block.failed:
            return topic.name
    ordered = enumerate(sorted(findings, key=lambda finding: finding.order), 1)
    stamps = (
        {"algorithm": pair["algorithm"], "topic": topic.name, "evaluations": 0}
        | ({"state": "failed"} if topic.name in failed else {"state": "done", "version": topic.version})
        for pair in inputs.pairs
        for topic in PROBLEM_TOPICS
    )
    store([Rows("problem_findings", (f.as_row(["kind"]) | {"position": n} for n, f in ordered))])
    store([Rows("topic_versions", stamps)])
    return None
