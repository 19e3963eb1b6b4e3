"""Each kind of data gets the page that it can support."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reportgen.api import Explanation
from reportgen.core.goals import Goal
from reportgen.core.runs import Recording, Run
from reportgen.core.study import AnalysisSettings
from reportgen.core.variables import Variable
from reportgen.narrate.pages import all_pages, answering_page
from reportgen.pipeline.importing import Import
from reportgen.present.report import Report
from reportgen.topics.objective_space import ObjectiveSpace
from reportgen.warehouse.connection import open_warehouse

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
SEARCH_STORY = r"(?i)still improving|stopped improving|advanced|search path|longer|converged prem|levelled"


def told(*recordings):
    """The report's four lines, and the words of every page."""
    explanation = Explanation(recordings, Import(AnalysisSettings(), "test", "error"), None)
    with open_warehouse(explanation._folder.warehouse) as connection:
        report = Report(connection)
        lines = answering_page(report).answer.plain()
        pages = {page.path: page for page in all_pages(report) if page.path != "data.md"}
        texts = {path: page.markdown for path, page in pages.items()}
        assert {pair["data"] for pair in report.pairs.values()} == {recordings[0].data}
    assert len(lines) == 4 and len(" ".join(lines).split()) <= 80
    assert not any("incomplete: true" in text for text in texts.values())
    hidden = r"(?s)<script.*|<pre.*?</pre>|<[^>]+>"
    return lines, {path: re.sub(hidden, "", text) for path, text in texts.items()}


def pair_text(pages):
    return next(text for path, text in pages.items() if path.startswith("pairs/"))


def table(frame, settings, results, data, **more):
    values = frame[results].to_numpy(float)
    several = values if len(results) > 1 else None
    run = Run(
        1, np.arange(len(frame)) // 4, frame[settings].to_numpy(float), values[:, 0], objectives=several
    )
    goals = tuple(Goal(name, False) for name in results) if len(results) > 1 else ()
    variables = tuple(Variable(name) for name in settings)
    more |= {"fitness_name": results[0], "by_trial": True, "settings_known": True, "objectives": goals}
    return Recording("a", "p", variables, (run,), data=data, **more)


def curves(name, values, **more):
    runs = (Run(n, np.arange(len(own)), np.empty((len(own), 0)), own) for n, own in enumerate(values, 1))
    more |= {"coverage": "best-of-generation", "fitness_name": "cost", "data": "curve"}
    return Recording(name, "p", (), tuple(runs), **more)


def test_an_unknown_direction_gives_the_same_page_whichever_was_assumed():
    frame = pd.read_csv(CASES / "direction_unknowable.csv")
    recording = table(frame, ["params_decay", "params_cells"], ["value"], "design", direction_assumed=True)
    (lines, pages), (turned, _) = told(recording), told(replace(recording, maximise=True))
    assert lines == turned
    low, high = frame.value.argmin() + 1, frame.value.argmax() + 1
    assert f"from 494.6 (trial {low}) to 547 (trial {high})" in lines[0]
    assert "--maximise or --minimise" in lines[3]
    assert not re.search(r"(?i)\bbest\b|improv|good|minimised|try ", pair_text(pages))


def test_nobody_wins_where_the_direction_is_unknown():
    ends = np.arange(6.0)[:, None] + np.zeros(3)
    both = curves("low", ends, direction_assumed=True), curves("high", ends + 10, direction_assumed=True)
    lines, pages = told(*both)
    assert "from 0 (low) to 15 (high)" in lines[0]
    assert not re.search(r"did best|ranks |significantly|★|no rival", " ".join(pages.values()))


def test_a_front_with_assumed_directions_gets_no_progress_or_advice():
    frame = pd.read_csv(CASES / "final_front_unordered.csv")
    lines, pages = told(table(frame, ["span", "ribs"], ["mass", "sag"], "search", direction_assumed=True))
    assert lines[0].startswith("Result: If the assumed") and ":min or :max" in lines[3]
    assert not re.search(rf"{SEARCH_STORY}|\bbest\b|Start from", pair_text(pages))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_curve_gets_convergence_alone(sign):
    halving = 20 + 64 * 0.5 ** np.arange(40)  # 15/16 of the gain is made by the fifth value
    lines, pages = told(curves("a", [sign * halving], maximise=sign < 0))
    assert re.search(r"from .?84 to .?20(\.0\d)?\. 90% of the gain came by step 5 of 40", lines[0])
    assert "holds no settings" in lines[1] and "levelled off" in lines[2] and "longer" not in lines[3]
    assert not re.search(r"\b0 (variable|bit)|population", " ".join(pages.values()))


def test_curves_of_several_algorithms_have_a_winner():
    steps, offsets = np.arange(40), np.arange(6)[:, None] / 10
    lines, pages = told(
        curves("slow", 80.0 - steps + offsets), curves("quick", 20 + 60 * 0.5**steps + offsets)
    )
    assert "quick did best" in lines[0] and "holds no settings" in lines[1]
    assert "All 6 runs were still improving" in pages["pairs/p/slow.md"]


@pytest.mark.parametrize("data", ["final_set", "design"])
def test_a_front_without_time_tells_no_search_even_if_its_rows_improve(data):
    frame = pd.read_csv(CASES / "final_front_unordered.csv").sort_values("mass", ascending=False)
    lines, pages = told(table(frame, ["span", "ribs"], ["mass", "sag"], data))
    assert "span" in lines[1] and ("final set" in lines[2]) == (data == "final_set")
    assert not re.search(SEARCH_STORY, pair_text(pages))


def test_a_last_population_is_told_by_what_its_members_share():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame({"gap": generator.uniform(4.9, 5.1, 40), "spare": generator.uniform(1, 9, 40)})
    frame["cost"] = 3 + (frame.gap - 5) ** 2
    lines, pages = told(table(frame, ["gap", "spare"], ["cost"], "final_set"))
    low, high = map(float, re.search(r"have gap between ([\d.]+) and (\d+\.?\d*)", lines[1]).groups())
    assert frame.gap.between(low - 0.005, high + 0.005).mean() >= 0.9 and "spare" not in lines[1]
    assert "best of 40 distinct members" in lines[0] and not re.search(SEARCH_STORY, pair_text(pages))


@pytest.mark.parametrize(
    ("designs", "result", "why"),
    [
        (12, "best of 12 distinct members", "No one value"),
        (1, "Every member is the same design", "Not known"),
    ],
)
def test_copies_in_a_last_population_count_once(designs, result, why):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (designs, 3)), columns=["a", "b", "cost"])
    lines, _ = told(table(frame.iloc[[0] * 200 + [*range(designs)]], ["a", "b"], ["cost"], "final_set"))
    assert result in lines[0] and why in lines[1]


def test_a_lucky_record_late_in_a_noisy_curve_is_no_progress():
    noise = 10 + np.random.default_rng(0).normal(size=60)
    noise[50] = 7
    lines, _ = told(curves("a", [noise]))
    assert "90%" not in lines[0] and "varied too much" in lines[2] and "longer" not in lines[3]
    lines, _ = told(curves("a", [noise - np.arange(60)]))
    assert "90%" in lines[0] and "was still improving" in lines[2]


def test_a_few_members_agree_on_some_of_many_bits_by_chance():
    bits = np.random.default_rng(0).integers(2, size=(6, 20))
    bits[:, 0] = 1
    frame = pd.DataFrame(bits).add_prefix("bit").assign(cost=np.arange(6))
    lines, _ = told(table(frame, list(frame.columns[:-1]), ["cost"], "final_set"))
    assert "No one value" in lines[1]


def test_the_answer_names_the_context_of_the_best():
    frame = pd.DataFrame(
        [(s, d, 10 * s + d + 1) for s in (0, 1) for d in range(12)], columns=["set", "d", "loss"]
    )
    recording = table(frame, ["set", "d"], ["loss"], "design", contexts=("set",))
    variables = (Variable("set", "choice", choices=("birds", "cars")), recording.variables[1])
    lines, _ = told(replace(recording, variables=variables))
    assert "with set = birds" in lines[0] and "compared within each set" in lines[2]


def test_objectives_that_agree_are_told_as_one():
    frame = pd.read_csv(CASES / "objectives_agree.csv")
    lines, pages = told(table(frame, list(frame.columns[:6]), ["mae", "rmse"], "design"))
    assert "objectives agree" in lines[0] and f"trial {frame.mae.argmin() + 1}" in lines[0]
    assert lines[1].startswith("Why: cells mattered most") and "## What mattered" in pair_text(pages)
    assert "rate mattered less" in lines[1]


def test_unrelated_objectives_never_agree_even_where_one_trial_is_best_in_both():
    generator, goals = np.random.default_rng(0), (Goal("a", False), Goal("b", False))
    for _ in range(200):
        values = np.vstack([[-1, -1], generator.random((19, 2))])
        runs = [Run(1, np.arange(20), values, values[:, 0], objectives=values)]
        assert not ObjectiveSpace.of(runs, goals).agrees(runs)
