"""Steps that begin before the flow is up."""

import threading
from types import SimpleNamespace

import pytest
from reportgen.flows.head_start import Division, HeadStart

JOB = SimpleNamespace(pair=SimpleNamespace(names=("A", "P")))
PIECES = [range(2), range(2, 4)]


def test_a_short_study_is_concluded_and_each_step_is_handed_over_once():
    done, concluded = [], threading.Event()
    pool = SimpleNamespace(size=2, do_step=lambda job, piece: done.append(piece))
    head_start = HeadStart([Division(JOB, PIECES, 0)], pool, concluded.set)
    assert concluded.wait(60) and len(done) == 3 and done[-1] is None
    for piece in done:
        assert head_start.take(JOB, piece).result() is None
        assert head_start.take(JOB, piece) is None


def test_a_failure_is_the_first_attempt_and_leaves_the_rest_to_the_flow():
    begun, concluded = threading.Event(), threading.Event()

    def fail(job, piece):
        begun.set()
        raise RuntimeError("no luck")

    head_start = HeadStart([Division(JOB, PIECES, 0)], SimpleNamespace(size=1, do_step=fail), concluded.set)
    assert begun.wait(60)
    with pytest.raises(RuntimeError, match="no luck"):
        head_start.take(JOB, PIECES[0]).result()
    head_start.close()
    assert head_start.take(JOB, PIECES[1]) is None and not concluded.is_set()


def test_the_flow_and_the_head_start_conclude_once_between_them():
    calls, concluded = [], threading.Event()
    pool = SimpleNamespace(size=1, do_step=lambda job, piece: None)
    head_start = HeadStart([Division(JOB, PIECES, 0)], pool, lambda: (calls.append(1), concluded.set()))
    assert concluded.wait(60)
    head_start.conclude()
    assert calls == [1]
