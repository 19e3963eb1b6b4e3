"""The flow that a schedule runs: it reads the study afresh and brings the report up to date."""

from pathlib import Path

from prefect import flow
from prefect.artifacts import create_markdown_artifact

from reportgen.core.study import Engine
from reportgen.narrate.pages import summary_of
from reportgen.pipeline.reading import open_report
from reportgen.pipeline.update import update_study
from reportgen.store.folder import Folder
from reportgen.study.load import load_study

from .execute import Executor, Resources, report_outcome
from .lifeline import die_with_parent
from .progress import say
from .server import quieten_prefect


@flow(name="reportgen-schedule", persist_result=False)
def regenerate(
    study: str, out: str, engine: Engine = "batched", workers: int | None = None, dask: str | None = None
) -> None:
    die_with_parent()
    quieten_prefect()
    folder = Folder(Path(out))
    try:
        loaded = load_study(study, engine)
        outcome = update_study(loaded, folder, Executor(loaded.title, Resources(workers, dask)), say)
    except Exception as error:
        say(f"reportgen: {error}")  # Prefect's own log is kept off the terminal
        raise
    status = report_outcome(outcome, folder)
    if folder.warehouse.exists():
        with open_report(folder) as report:
            summary = summary_of(report)
        create_markdown_artifact(summary, key="reportgen-summary", description="The report in brief")
    if status:  # Prefect's server may be shared, so it gets what a page may show
        kinds = (failure.for_publishing().message for failure in outcome.failures)
        raise RuntimeError("; ".join(kinds) or "A part of the report is missing.")
