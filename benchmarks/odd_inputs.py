"""Takes random small tables and studies with odd values through the pipeline, and counts what breaks."""

import argparse
import os
import re
import tempfile
import traceback
import warnings
from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from odd_cases import Case, make_case

import reportgen
from reportgen.core.errors import InputError
from reportgen.narrate.pages import all_pages, summary_of
from reportgen.pipeline.jobs import Job, do_step
from reportgen.pipeline.reading import open_report
from reportgen.pipeline.update import update_study
from reportgen.store.folder import Folder
from reportgen.store.heading import Failure
from reportgen.study.load import load_study

SITE_EVERY = 100  # cases; the others stop at the pages' Markdown
FAULTS = ("traceback", "failed topic", "garbled number")
_GARBLED = re.compile(r"(?:(?<![\w-])(?:nan|inf)\b|(?:,\d{3}){7}|\d{25})")


@dataclass(frozen=True)
class Result:
    outcome: str  # "report", "refusal", or one of FAULTS
    detail: str
    traits: list[str]
    warned: frozenset[str]  # the places of NumPy's warnings


def try_case(seed: int, with_site: bool = False) -> Result:
    with (
        tempfile.TemporaryDirectory(prefix="reportgen-") as scratch,
        warnings.catch_warnings(record=True) as caught,
    ):
        case, folder = make_case(seed, Path(scratch)), Folder(Path(scratch, "report"))
        warnings.simplefilter("always", RuntimeWarning)
        try:
            with nullcontext() if with_site else mock.patch("reportgen.pipeline.update.build_site"):
                _report(case, folder)
            outcome, detail = _read(folder)
        except InputError as error:
            outcome, detail = "refusal", str(error)
        except Exception:
            outcome, detail = "traceback", traceback.format_exc()
    warned = frozenset(f"{w.filename}:{w.lineno}" for w in caught if w.category is RuntimeWarning)
    return Result(outcome, detail, case.traits, warned)


def _report(case: Case, folder: Folder) -> None:
    def execute(jobs: list[Job]) -> list[Failure]:
        for job in jobs:
            do_step(job, None)
        return []

    if case.path.suffix == ".toml":
        update_study(load_study(str(case.path)), folder, execute, lambda message: None)
    else:
        reportgen.explain(case.path, out=folder.root, **case.arguments)


def _read(folder: Folder) -> tuple[str, str]:
    # Strictly, since a part of a page that fails leaves no row to count.
    with open_report(folder) as report, mock.patch.dict(os.environ, REPORTGEN_STRICT="1"):
        if failed := report.rows("SELECT DISTINCT topic FROM topic_versions WHERE state = 'failed'"):
            return "failed topic", ", ".join(row["topic"] for row in failed)
        texts = [summary_of(report), *(page.markdown for page in all_pages(report) if not page.is_general)]
    for text in texts:
        if garbled := _GARBLED.search(re.sub(r"<(pre|script)\b.*?</\1>", "", text, flags=re.DOTALL)):
            return "garbled number", garbled.string[max(0, garbled.start() - 80) : garbled.end() + 30]
    return "report", ""


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="With REPORTGEN_STRICT=1, a failed topic shows its traceback."
    )
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seed", type=int, default=10_000, help="of the first case; each next one adds 1")
    arguments = parser.parse_args()
    outcomes: Counter[str] = Counter()
    warned = 0
    for seed in range(arguments.seed, arguments.seed + arguments.count):
        result = try_case(seed, with_site=seed % SITE_EVERY == 0)
        outcomes[result.outcome] += 1
        warned += bool(result.warned)
        if result.warned:
            print(f"Seed {seed}, NumPy warned at {', '.join(sorted(result.warned))}", flush=True)
        if result.outcome != "report":
            print(f"Seed {seed}, {result.outcome}: {'; '.join(result.traits)}\n{result.detail}\n", flush=True)
    for outcome in ("report", "refusal", *FAULTS):
        print(f"{outcome:15} {outcomes[outcome]:4} of {arguments.count}")
    print(f"NumPy warned in {warned}.")
    raise SystemExit(bool(warned) or any(outcomes[fault] for fault in FAULTS))


if __name__ == "__main__":
    main()
