"""A problem of unknown direction is in no league, so it does not cost the others their chart."""

from types import SimpleNamespace

from reportgen.narrate import outline


def test_the_wins_are_drawn_beside_a_problem_of_unknown_direction():
    (chart,) = outline.HOME.chart
    assert chart.when(SimpleNamespace(league=object(), assumed=["sweep"]))
    assert not chart.when(SimpleNamespace(league=None, assumed=["sweep"]))
