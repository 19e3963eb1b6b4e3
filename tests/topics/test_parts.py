from collections import Counter

import numpy as np
import pytest
from audit import audit
from parts import direction_trial, group_trial, noise_trial
from support import analyse_pair, blemishes, finding, page_text, query, run_here, write_study

from reportgen.problems.build import build_objective
from reportgen.study.load import load_study


def pair_of(folder, problem, algorithm):
    text = f'[[problems]]\n{problem}\n[[algorithms]]\nkind = "{algorithm}"'
    return load_study(str(write_study(folder, text))).pairs[0]


def account(folder, function, algorithm="de"):
    pair = pair_of(folder, f'suite = "bbobtorch"\nfunctions = [{function}]', algorithm)
    return finding(analyse_pair(pair), "parts")


@pytest.mark.parametrize("shuffle", ["false", "true"])
@pytest.mark.parametrize("function", ["trap5", "royal-road"])
def test_blocks(tmp_path, function, shuffle):
    pair = pair_of(tmp_path, f'suite = "bits"\nfunctions = ["{function}"]\nshuffle = {shuffle}', "bit-ga")
    found = finding(analyse_pair(pair), "parts")
    assert (found.kind, found.blocks, len(found.groups)) == ("groups", 5, 8)
    # Only a true block scores its full 5 when it alone is set.
    names = [variable.name for variable in pair.problem.variables]
    x = np.array([np.isin(names, group) for group in ((), *found.groups)], float)
    nothing, *each = build_objective(pair.problem)(x).fitness
    assert np.subtract(each, nothing).tolist() == [1 if function == "trap5" else 5] * 8


def test_bbob_functions_get_their_known_accounts(tmp_path):
    discus, ellipsoid = account(tmp_path, 11), account(tmp_path, 10)
    assert (discus.kind, len(discus.combinations)) == ("directions", 1)
    assert ellipsoid.kind == "directions" and len(ellipsoid.combinations) <= 3
    assert account(tmp_path, 23).kind == "no_slope"
    for separable in (account(tmp_path, 1), account(tmp_path, 3)):
        assert not separable.groups and not separable.combinations


@pytest.mark.parametrize("trial", [group_trial, direction_trial])
def test_planted_parts_are_named(trial):
    counts = sum(map(trial, range(10)), Counter())
    assert counts["named"] == counts["true"] >= 0.8 * counts["planted"]


def test_noise_gets_none():
    assert not any(map(noise_trial, range(6)))


def test_the_pages_state_the_parts_and_pass_the_audit(tmp_path):
    text = (
        'runs = 12\n[[problems]]\nsuite = "bbobtorch"\nfunctions = [1, 11]\n[[algorithms]]\nkind = "cma-es"'
    )
    text += '\n[[algorithms]]\nkind = "de"'
    run_here(write_study(tmp_path, text), out := tmp_path / "out")
    page = page_text(out / "site/pairs/f11/cma-es.html")
    assert "One combination of the variables earned" in page
    assert "more powers of ten" in page and not blemishes(out / "site")
    assert "combination" in page_text(out / "site/problems/f11.html")
    assert len(query(out, "SELECT weights FROM parts WHERE named AND algorithm = 'CMA-ES'")) == 1
    assert audit(out)[1] == []
