"""The judge of benchmarks/public_files.py, on answers whose verdict is known."""

from dataclasses import replace
from pathlib import Path

import pytest
from public_files import FAIR, FALSE, NOTHING, RIGHT, Answer, Truth, Verdict, command, judge, shares, try_file

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
TRUTH = Truth("design", {"mass (kg)": "min"}, {"life": "max"}, ["param_a", "param_b"], ["sag"], ["site"], 2.0)
GOOD = Answer("a mattered most.", goals=(("mass", False),), best=2.0, variables=("a", "b"), mattered=("a",))
ASSUMED = "That higher is better was assumed; if not, add --minimise."


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        ({}, RIGHT),
        ({"goals": (("life", True),), "best": 9.0}, RIGHT),
        ({"goals": (("sag", False),)}, FALSE),
        ({"goals": (("mass", True),)}, FALSE),
        ({"goals": (("mass", True),), "text": ASSUMED}, NOTHING),
        ({"goals": (("sag", False),), "text": ASSUMED}, FALSE),
        ({"best": 2.5}, FALSE),
        ({"best": 2.5, "has_rows_set_aside": True}, RIGHT),
        ({"best": 1.5, "has_rows_set_aside": True}, FALSE),
        ({"mattered": ("sag",)}, FALSE),
        ({"mattered": ("site",)}, FALSE),
        ({"text": "The run was still improving."}, FALSE),
        ({"variables": (), "mattered": ()}, NOTHING),
        ({"is_refusal": True}, NOTHING),
    ],
)
def test_an_answer_about_a_design_is_judged(change, outcome):
    assert judge(replace(GOOD, **change), TRUTH).outcome == outcome


def test_the_kind_decides_what_may_be_said():
    assert judge(replace(GOOD, text="It began at 5."), replace(TRUTH, kind="search")).outcome == RIGHT
    assert judge(GOOD, replace(TRUTH, kind="curve")).outcome == FALSE
    assert judge(Answer("No.", is_refusal=True), replace(TRUTH, kind="not_a_log")).outcome == FAIR


def test_the_user_gives_only_what_is_asked_for():
    assert command(Answer("Name it with --fitness.", is_refusal=True), TRUTH) == {"fitness": "mass (kg)"}
    assert command(replace(GOOD, text=ASSUMED), TRUTH) == {"maximise": False}
    assert command(replace(GOOD, text="See --fitness."), TRUTH) == {}


def test_only_a_good_end_at_the_first_try_needed_no_command():
    verdicts = [Verdict(RIGHT), Verdict(RIGHT, command={"maximise": True}), Verdict(FALSE), Verdict(FAIR)]
    assert shares(verdicts)[-1] == "needed no command: 2 of 4 (50%)"


def test_a_real_answer_is_judged_against_the_truth():
    path = CASES / "small_grid.csv"
    best = max(float(line.split(",")[2]) for line in path.read_text().splitlines()[1:])
    truth = Truth("search", {"val_accuracy": "max"}, {}, ["depth", "trees"], [], [], best)
    assert try_file(path, truth) == Verdict(RIGHT)
    assert try_file(path, replace(truth, fitness={"val_accuracy": "min"})).outcome == FALSE
