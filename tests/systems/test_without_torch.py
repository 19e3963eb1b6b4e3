"""An install without the extra bbobtorch."""

import os
import tomllib

import pytest
from packaging.requirements import Requirement
from support import ROOT, cli, write_study

# As sitecustomize it reaches the workers too.
HIDE = """from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in ("torch", "bbobtorch") else find(name, *rest)
"""


@pytest.fixture
def without_torch(tmp_path):
    (tmp_path / "hide").mkdir()
    (tmp_path / "hide" / "sitecustomize.py").write_text(HIDE)
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "hide")}
    return lambda *arguments: cli(*arguments, cwd=tmp_path, env=environment)


@pytest.mark.parametrize(
    ("system", "machine", "has_wheel"),
    [
        ("darwin", "x86_64", False),
        ("win32", "ARM64", True),  # with x86-64 Python, which pyarrow needs there anyway
        ("darwin", "arm64", True),
        ("win32", "AMD64", True),
        ("linux", "x86_64", True),
        ("linux", "aarch64", True),
    ],
)
def test_torch_is_required_only_by_the_extra_and_where_it_has_a_wheel(system, machine, has_wheel):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    markers = {
        each.name: each.marker for each in map(Requirement, project["optional-dependencies"]["bbobtorch"])
    }
    assert markers.keys().isdisjoint(Requirement(each).name for each in project["dependencies"])
    for name in ("torch", "bbobtorch"):
        assert markers[name].evaluate({"sys_platform": system, "platform_machine": machine}) == has_wheel


def test_another_dimension_says_at_once_what_to_install(without_torch, tmp_path):
    text = '[[problems]]\nsuite = "bbobtorch"\ndimension = 20\n'
    result = without_torch("run", write_study(tmp_path, text))
    assert result.returncode == 2 and "needs the extra bbobtorch" in result.stderr
    assert "Install it with: pip" in result.stderr
    assert len(result.stderr.splitlines()) == 1 and not (tmp_path / "report").exists()


@pytest.mark.slow
def test_each_kind_of_problem_reaches_a_site(without_torch, tmp_path):
    text = """runs = 3\ngenerations = 6\npopulation = 10
[[problems]]\nsuite = "bbobtorch"\nfunctions = [21]
[[problems]]\nsuite = "bits"\nfunctions = ["trap5"]\nlength = 10
[[problems]]\npymoo = "pymoo.problems.multi.zdt:ZDT1"\noptions = { n_var = 3 }
[[problems]]\nname = "own"\nobjective = "own.py:f"\nvariables = { a = [0, 1], b = [0, 1] }
[[algorithms]]\nkind = "pbil"\n[[algorithms]]\nkind = "nsga2"\n[[algorithms]]\nkind = "de"
"""
    result = without_torch("run", write_study(tmp_path, text, own="def f(x): return x.sum()"), "--workers", 1)
    assert result.returncode == 0 and (tmp_path / "report/site/index.html").is_file(), result.stderr
