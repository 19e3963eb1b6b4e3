import shlex
import shutil
import subprocess

import pytest
import yaml

from reportgen.study.scaffold import write_starter


def named_files(workflow):
    steps = yaml.safe_load(workflow.read_text(encoding="utf-8"))["jobs"]["report"]["steps"]
    words = shlex.split(" ".join(step.get("run", "") for step in steps))
    return list(dict.fromkeys(word for word in words if word.endswith((".toml", ".txt"))))


@pytest.mark.parametrize("within", [".", "my-study", "a: b/it's #1"])
def test_the_workflow_is_where_github_looks_and_finds_its_study(tmp_path, within):
    (tmp_path / ".git").mkdir()
    write_starter(tmp_path / within)
    (workflow,) = tmp_path.rglob("*.yml")
    assert workflow == tmp_path / ".github/workflows/report.yml"
    assert [(tmp_path / name).is_file() for name in named_files(workflow)] == [True, True]


def test_outside_a_repository_the_folder_holds_the_workflow(tmp_path):
    assert tmp_path / "new/.github/workflows/report.yml" in write_starter(tmp_path / "new")


def test_a_second_study_does_not_publish_over_the_first(tmp_path, needs):
    (tmp_path / ".git").write_text("gitdir: elsewhere")  # as in a worktree
    first, second = (write_starter(tmp_path / name)[2] for name in ("one", "two"))
    assert "deploy-pages" in first.read_text() and "pages" not in second.read_text()
    assert named_files(second) == ["./two/requirements-report.txt", "./two/study.toml"]
    actionlint = needs(shutil.which("actionlint"), "actionlint is not on PATH")
    result = subprocess.run([actionlint, first, second], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")
