"""Renews the pins of what the topics store and show for the sample report."""

import argparse
import json
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

import fingerprints
from sample_report import make_warehouse
from topic_coverage import Shown, lacking, render

from reportgen.narrate.pair_page import PairPage
from reportgen.pipeline.reading import open_report
from reportgen.site.build import build_site
from reportgen.topics.registry import TOPICS, schema

PINS = Path(__file__).parent / "pins"
RENEW = "python tests/compat/topic_results.py"


@dataclass
class Seen:
    pins: dict  # by the name of their file
    shown: Shown


def writers():
    """The topics behind each table and each kind of finding."""
    found = defaultdict(list)
    for topic in TOPICS:
        findings = (f"{kind.topic} findings" for kind in topic.finding_types)
        for name in (*topic.schema, *getattr(topic, "fills", {}), *findings):
            found[name].append(topic.name)
    return dict(sorted(found.items()))


def _result(report, name):
    topic, is_finding, _ = name.partition(" findings")
    return fingerprints.of_findings(report, topic) if is_finding else fingerprints.of_table(report, name)


def observe(folder):
    with open_report(folder) as report:
        results = {name: _result(report, name) for name in writers()}
        openings = {" on ".join(names): PairPage(report, names).answer.plain() for names in report.pairs}
        shown = render(report)
    pins = {
        "results": results,
        "versions": {topic.name: topic.version for topic in TOPICS},
        "openings": openings,
        "charts": {path: names for path, names in sorted(shown.charts.items()) if names},
        "sql_names": {name: [f"{c.name} {c.type}" for c in t.columns] for name, t in schema().items()},
    }
    return Seen(pins, shown)


def read_pin(name):
    return json.loads((PINS / f"{name}.json").read_text(encoding="utf-8"))


def write_pin(name, pin):
    lines = (f"  {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in pin.items())
    (PINS / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def lost_sql_names(pinned, now):
    """New tables, and new columns at a table's end, break no query."""
    return [name for name, columns in pinned.items() if now.get(name, [])[: len(columns)] != columns]


def refusals(seen, accepted=()):
    """Why the pins may not be renewed. A topic under a new name has no raised version to show."""
    old, new, behind = read_pin("versions"), seen.pins["versions"], writers()
    raised = {name for name in old.keys() & new.keys() if new[name] > old[name]}
    pinned = read_pin("results")
    return [
        *(
            f"The sample report lacks {what} of the topic {topic.name}. Extend tests/compat/sample."
            for topic in TOPICS
            for what in lacking(topic, seen.pins["results"], seen.shown)
        ),
        *(
            f"{name}: {how}. Undo that, or raise the version of the topic that writes it, "
            f"or, if users' folders need no renewing, pass --accept '{name}'."
            for name, how in fingerprints.differences(pinned, seen.pins["results"]).items()
            if name in pinned and not {name, "all"} & set(accepted) and not raised & set(behind.get(name, ()))
        ),
        *(
            f"{name}: released columns must stay as they are."
            for name in lost_sql_names(read_pin("sql_names"), seen.pins["sql_names"])
        ),
    ]


def renew(seen, accepted=()):
    if faults := refusals(seen, accepted):
        sys.exit("\n".join(faults))
    pinned, now = read_pin("results"), seen.pins["results"]
    different = fingerprints.differences(pinned, now)
    # Results that agree keep their digits, so that a diff shows only what changed.
    results = {name: now[name] if name in different else pinned[name] for name in now}
    for name, pin in (seen.pins | {"results": results}).items():
        write_pin(name, pin)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, help="renew nothing, and write the report to this new folder")
    parser.add_argument(
        "--accept",
        nargs="+",
        default=(),
        metavar="NAME",
        help="results that may change with no version raised; 'all' after a change to the sample",
    )
    arguments = parser.parse_args()
    if arguments.out and arguments.out.exists():
        parser.error(f"{arguments.out} exists. Name a new folder.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = make_warehouse((arguments.out or Path(scratch, "out")).resolve(), Path(scratch))
        if arguments.out:
            build_site(folder)
            print(folder.site / "index.html")
        else:
            renew(observe(folder), arguments.accept)


if __name__ == "__main__":
    main()
