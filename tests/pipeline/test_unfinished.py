"""An interrupted study of built-in problems, and the best that its steps report."""

import pytest
from support import query, write_study

from reportgen.pipeline import update
from reportgen.pipeline.jobs import do_step
from reportgen.pipeline.status import best_stored, read_status
from reportgen.store.folder import Folder
from reportgen.study.load import load_study

STUDY = """
runs = {runs}
generations = 5
population = 10
extra_evaluations = 0
algorithms = [{{ kind = "bit-ga" }}, {{ kind = "pbil" }}]
problems = [{{ suite = "bits", functions = ["trap5"] }}]
"""


def test_finished_pairs_are_published_and_never_give_way_to_a_part(tmp_path, monkeypatch):
    monkeypatch.setattr(update, "build_site", lambda *_, **__: None)
    out, reported = tmp_path / "out", []

    def interrupted(runs, execute):
        study = load_study(str(write_study(tmp_path, STUDY.format(runs=runs))))
        outcome = update.update_study(study, Folder(out), execute, print)
        return {failure.message for failure in outcome.unfinished}

    def first_and_a_piece(jobs):
        do_step(jobs[0], None)
        do_step(jobs[1], range(2))
        reported.extend([read_status(jobs[0].status(None)).best, best_stored(jobs[0].files(), True)])
        raise update.Interrupted

    def nothing(jobs):
        raise update.Interrupted

    assert interrupted(3, first_and_a_piece) == {"was interrupted after 2 of 3 runs"}
    held = "SELECT count(*) AS runs, max(best_fitness) AS best FROM runs GROUP BY algorithm ORDER BY runs"
    part, whole = query(out, held)
    assert (part["runs"], whole["runs"]) == (2, 3) and reported == pytest.approx([whole["best"]] * 2)
    assert interrupted(4, nothing) == {
        "was interrupted after 2 of 4 runs",
        "was interrupted and shows its earlier results",
    }
    assert query(out, held) == [part, whole]
