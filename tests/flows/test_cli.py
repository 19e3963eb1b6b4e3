import shutil
import subprocess
import sys

import pytest
from support import REPORTGEN, ROOT, blemishes, cli, page_text


def test_help_loads_no_heavy_library():
    script = """import sys
from reportgen.flows.cli import build_parser
build_parser().format_help()
print({"numpy", "duckdb", "prefect", "torch"} & set(sys.modules))"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_planning_a_study_loads_none_of_the_analyses_solvers():
    script = "import sys, reportgen.pipeline.update; sys.exit('scipy.optimize' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_library_never_imports_prefect_or_the_flows():
    for path in (ROOT / "reportgen").rglob("*.py"):
        imports = [
            line
            for line in path.read_text(encoding="utf-8").splitlines()
            if line.strip().startswith(("import ", "from "))
        ]
        assert not [line for line in imports if "prefect" in line or "flows" in line], path


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "tuor"], "Did you mean 'tour'"),
        (["run", "--workers", "0"], "whole number"),
        (["run", "--out", "file/out"], "cannot write here"),
        (["site"], "there is no warehouse"),
        (["sql", "SELECT 1"], "there is no warehouse"),
        (["serve"], "there is no site"),
        (["export"], "there is no warehouse"),
        (["explain", "missing.csv"], "missing.csv"),
        (["schedule", "tour", "--cron", "daily at six"], "not a cron expression"),
    ],
)
def test_bad_input_gets_one_message(tmp_path, arguments, words):
    (tmp_path / "file").touch()
    result = cli(*arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert words in result.stderr and not (tmp_path / "report").exists()


@pytest.mark.slow
def test_the_starter_study_runs_as_it_is(tmp_path):
    assert cli("init", cwd=tmp_path).returncode == 0
    assert "already exists" in cli("init", cwd=tmp_path).stderr
    result = cli("run", "study.toml", cwd=tmp_path)
    assert result.returncode == 0 and "Computed 3 pairs" in result.stdout, result.stderr
    assert "prefect." not in result.stderr and "100%  3 of 3 pairs" in result.stderr
    assert "the variable fillet, which mattered little" in page_text(
        tmp_path / "report/site/pairs/bracket/de.html"
    )
    assert blemishes(tmp_path / "report" / "site") == []
    again = cli("run", "study.toml", cwd=tmp_path)
    assert again.stdout.startswith("Nothing to compute") and "Prefect" not in again.stderr
    assert cli("summary", cwd=tmp_path).stdout.startswith(
        "## Bracket design\n\n- **Result:** The lowest cost"
    )


def test_both_workflows_pass_actionlint(needs):
    actionlint = needs(shutil.which("actionlint"), "actionlint is not on PATH")
    workflows = [
        ROOT / ".github" / "workflows" / "ci.yml",
        ROOT / "reportgen" / "study" / "starter" / "workflow.yml",
    ]
    result = subprocess.run([actionlint, *workflows], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


def test_the_site_is_built_though_nobody_reads_the_opening(tmp_path):
    tried = [step * 7 % 20 / 4 for step in range(20)]
    (tmp_path / "log.csv").write_text("x,loss\n" + "".join(f"{x},{(x - 2) ** 2}\n" for x in tried))
    command = [*REPORTGEN, "explain", "log.csv"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 0
    assert "(20 trials in all)" in page_text(tmp_path / "report/site/pairs/log/optimiser.html")
