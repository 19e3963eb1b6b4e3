"""The shipped instances, and what is said of the others."""

import shlex
import tomllib
from importlib.metadata import version

import numpy as np
import pytest
from packaging.requirements import Requirement
from support import ROOT, write_study

from reportgen.core.errors import InputError
from reportgen.pipeline import identity
from reportgen.problems import bbob_instances
from reportgen.problems.build import build_objective
from reportgen.study.load import load_study

STUDIES = ["tour", "bbob", "paper", ROOT / ".ci/preview.toml", *sorted(ROOT.glob("examples/*/study.toml"))]


@pytest.fixture
def install(monkeypatch):
    """Pretends that these are the only ones of torch and bbobtorch that are installed."""

    def pretend(**versions):
        monkeypatch.setattr(bbob_instances, "find_spec", versions.get)
        monkeypatch.setattr(bbob_instances, "version", versions.__getitem__)
        monkeypatch.setattr(bbob_instances, "reference", None)

    return pretend


def test_the_shipped_parameters_are_bbobtorchs(tmp_path):
    bbob_instances.write_shipped(tmp_path / "fresh.npz")
    with np.load(tmp_path / "fresh.npz") as fresh, np.load(bbob_instances.SHIPPED_FILE) as shipped:
        assert sorted(fresh) == sorted(shipped)
        for key in fresh:  # another processor rounds the rotations differently
            np.testing.assert_allclose(shipped[key], fresh[key], 1e-5, 1e-5, err_msg=key, strict=True)
    assert version("bbobtorch") == bbob_instances.RELEASE


@pytest.mark.parametrize("installed", [{}, {"torch": "2.14.1", "bbobtorch": "1.0.1"}])
def test_presets_and_examples_are_the_same_whatever_is_installed(install, installed):
    def described():
        studies = [load_study(str(study)) for study in STUDIES]
        pairs = [
            (p, study.analysis) for study in studies for p in study.pairs if p.problem.suite == "bbobtorch"
        ]
        problems = {pair.problem.name: pair.problem for pair, _ in pairs}
        assert len(problems) == 24
        return (
            [(identity.provenance(*each), identity.engine_versions(each[0])) for each in pairs],
            [build_objective(problem)(np.eye(10)).fitness.tolist() for problem in problems.values()],
        )

    with_the_extra = described()
    install(**installed)
    assert described() == with_the_extra


@pytest.mark.parametrize("keys", ["dimension = 20", "instances = [0, 1]"])
@pytest.mark.parametrize(
    ("installed", "cause"),
    [
        ({}, "Install it with"),
        ({"torch": "2.9.1+cpu"}, "Install it with"),
        ({"torch": "2.14.1"}, "fails on your torch 2.14.1"),
        ({"torch": "3.0.0a0+git1", "bbobtorch": "1.0.1"}, "fails on your torch 3.0.0"),
    ],
)
def test_another_instance_names_the_extra_and_its_requirements(tmp_path, install, keys, installed, cause):
    install(**installed)
    with pytest.raises(InputError, match=f"study.toml.*needs the extra bbobtorch.*{cause}") as raised:
        load_study(str(write_study(tmp_path, f'[[problems]]\nsuite = "bbobtorch"\n{keys}')))
    named = shlex.split(str(raised.value).rpartition("pip install")[2])
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extra = [each.partition(";")[0] for each in project["optional-dependencies"]["bbobtorch"]]
    assert list(map(Requirement, named)) == list(map(Requirement, extra))
