import gc
import html
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from kills import contents
from reportgen.flows.cli import run_command
from support import ROOT, blemishes, cli, page_text, query, run_here, write_study

import reportgen
from reportgen.pipeline.prune import prune
from reportgen.store.folder import Folder


def log(seed, rows=120, run=0):
    generator = np.random.default_rng(seed)
    x = generator.uniform(-3, 3, (120, 3)) * np.linspace(1, 0.05, 120)[:, None] + [0, 0, 1]
    frame = pd.DataFrame(x, columns=["a", "b", "c"]).assign(
        run=run, generation=np.arange(120) // 6, metal=generator.choice(["tin", f"alloy{seed}"], 120)
    )
    return frame.assign(fitness=50 * frame.a**2 + frame.b**2)[:rows]


def sizes(out):
    return [row["n"] for row in query(out, "SELECT count(*) AS n FROM solutions GROUP BY run ORDER BY run")]


def test_imports_neither_double_nor_lose_runs(tmp_path):
    def explain(frame, **options):
        return reportgen.explain(frame, out=tmp_path, problem="p", maximise=False, **options)

    explain(log(1, rows=60))
    explain(log(1))
    before = contents(tmp_path)
    explain(log(1))
    assert sizes(tmp_path) == [120]
    for frame, words in (
        (log(2), "with other runs"),
        (log(1).drop(columns="c"), "with other variables"),
        (log(1).drop(columns="fitness"), "fitness"),
    ):
        with pytest.raises(reportgen.InputError, match=words):
            explain(frame)
    assert contents(tmp_path) == before
    for _ in range(2):
        explain(log(2, rows=90), on_clash="add")
    assert sizes(tmp_path) == [120, 90]
    (choices,) = query(tmp_path, "SELECT choices FROM variables WHERE variable = 'metal'")
    stored = query(tmp_path, "SELECT x[4]::INTEGER AS code FROM solutions WHERE run = 0 ORDER BY evaluations")
    assert [choices["choices"][row["code"]] for row in stored] == list(log(1).metal)
    prune(Folder(tmp_path), [], confirmed=True)
    assert sizes(tmp_path) == [120, 90]


def test_the_python_result(tmp_path):
    frame, calls = log(1), []
    x, fitness = frame[["a", "b", "c"]].to_numpy().reshape(20, 6, 3), frame.fitness.to_numpy().reshape(20, 6)

    def cost(v):
        calls.append(v)
        return 50 * v[0] ** 2 + v[1] ** 2

    result = reportgen.explain(x, fitness, names=["a", "<b>", "c"], objective=cost, extra_evaluations=900)
    spent = len(calls)
    assert result.table("pairs")["extra_evaluations"].to_pylist() == [spent] and 0 < spent <= 900
    assert result.sentences()[1].startswith("Why: a mattered") and "<b>" not in result._repr_html_()
    assert result.sql("SELECT max(abs(share)) AS most FROM credit WHERE variable = 'c'").to_pylist() == [
        {"most": 0}
    ]
    assert result.charts()["credit"].to_dict()["datasets"]["rows"]
    assert (
        "120" in page_text(result.site(tmp_path / "out").parent / "pairs" / "problem" / "optimiser.html")
        and len(calls) == spent
    )
    with pytest.raises(reportgen.InputError, match="Did you mean 'maximise'"):
        reportgen.explain(frame, maximize=True)


@pytest.mark.slow
def test_our_own_trajectories_read_back_the_same(tmp_path):
    text = (
        'runs = 5\ngenerations = 30\n[[problems]]\nsuite = "bbobtorch"\nfunctions = [2]\n'
        '[[algorithms]]\nkind = "cma-es"\n[[algorithms]]\nkind = "ga"'
    )
    run_here(write_study(tmp_path, text), tmp_path / "first")
    (tmp_path / "all.csv").write_text(
        cli("sql", "FROM solutions", "--format", "csv", "--out", tmp_path / "first").stdout
    )
    script = (
        "import sys; from reportgen.flows.cli import run_command; print(run_command(sys.argv[1:]), "
        "{'prefect', 'torch'} & set(sys.modules))"
    )
    result = subprocess.run(
        [sys.executable, "-c", script, "explain", tmp_path / "all.csv", "--out", tmp_path / "second"],
        capture_output=True,
        text=True,
    )
    assert result.stdout.endswith("0 set()\n"), result.stderr
    for table in ("windows", "contributions"):
        assert query(tmp_path / "first", f"FROM {table} ORDER BY ALL") == query(
            tmp_path / "second", f"FROM {table} ORDER BY ALL"
        )


@pytest.mark.slow
@pytest.mark.parametrize("tool", ["pymoo", "scipy", "pycma", "deap", "optuna"])
def test_each_example_names_the_planted_drivers(tmp_path, tool):
    result = subprocess.run(
        [sys.executable, ROOT / "examples" / f"with_{tool}.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert named(tmp_path / "report") == {"speed", "depth"}
    assert (
        "speed" in result.stdout
        and "depth" in result.stdout
        and blemishes(tmp_path / "report" / "site") == []
    )


def named(out):
    """The variables that are said to have mattered or earned the gain, or that the fitness responded to."""
    rows = query(
        out,
        (
            "SELECT variables FROM findings WHERE topic IN ('credit', 'importance', "
            "'influence') AND threshold - from_threshold = 1"
        ),
    )
    return {name for row in rows for name in row["variables"]}


@pytest.mark.slow
def test_the_welded_beam_reaches_its_known_cost(tmp_path):
    run_here(ROOT / "examples" / "welded_beam" / "study.toml", tmp_path)
    assert query(tmp_path, "SELECT min(best_fitness) AS best FROM runs")[0]["best"] == pytest.approx(
        1.7249, abs=1e-4
    )
    assert "infeasible" in page_text(tmp_path / "site" / "pairs" / "welded-beam" / "de.html")
    assert blemishes(tmp_path / "site") == []


def bowl(x):
    return float(3 * (x[1] - 3) ** 2 + 2 * (x[4] + 3) ** 2 + 0.001 * np.sum(np.square(x)))


def write_optuna(folder):
    import optuna

    def score(trial):
        rate, kind = (
            trial.suggest_float("rate", 1e-6, 1, log=True),
            trial.suggest_categorical("kind", ["a", "b", "c"]),
        )
        idle = [
            trial.suggest_float("idle", 0, 1),
            trial.suggest_int("count", 1, 9),
            kind == "a" and trial.suggest_float("only_a", 0, 1),
        ]
        if trial.number % 17 == 16:
            raise optuna.TrialPruned if idle[1] % 2 else ValueError
        return -((np.log10(rate) + 5) ** 2) + 6 * (kind == "c")

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=2))
    study.optimize(score, n_trials=150, catch=ValueError)
    study.trials_dataframe().to_csv(folder / "trials.csv")
    return [folder / "trials.csv", "--maximise"], {"rate", "kind"}


def write_ioh(folder, every=True):
    import ioh
    from scipy.optimize import differential_evolution

    problem = ioh.wrap_problem(bowl, f"bowl{every}", dimension=6, lb=-5, ub=5)
    triggers = [ioh.logger.trigger.ALWAYS if every else ioh.logger.trigger.ON_IMPROVEMENT]
    logger = ioh.logger.Analyzer(
        triggers, root=str(folder), folder_name="ioh", algorithm_name="DE", store_positions=True
    )
    problem.attach_logger(logger)
    for seed in range(3):
        differential_evolution(problem, [(-5, 5)] * 6, popsize=4, maxiter=20, polish=False, rng=seed)
        problem.reset()
    logger.close()
    return [folder / "ioh"], {"x1", "x4"}


def write_bit_strings(folder):
    generator, lines = np.random.default_rng(0), ["Run,Fitness1,Solution1,Fitness2,Solution2"]
    weights = np.array([0.01, 9, 0.01, 0.01, 7, 0.01, 0.01, 0.01, 0.01, 0.01])
    for run in range(1, 9):
        walk = [np.array([0, 0, *generator.integers(2, size=2), 0, *generator.integers(2, size=5)])]
        for _ in range(80):
            step = walk[-1] ^ (generator.random(10) < 0.15)
            walk.append(step if step @ weights > walk[-1] @ weights - 1 else walk[-1])
        cells = [f"{bits @ weights:.2f},{''.join(map(str, bits))}" for bits in walk]
        lines += [f"{run},{cells[n]},{cells[n + 1]}" for n in range(80)]
    (folder / "walk.txt").write_text("\n".join(lines))
    return [folder / "walk.txt", "--maximise"], {"x2", "x5"}


def table_writer(suffix):
    def write(folder):
        from scipy.optimize import differential_evolution

        rows = []
        differential_evolution(
            lambda x: rows.append([*x, bowl(x)]) or rows[-1][-1],
            [(-5, 5)] * 6,
            popsize=4,
            maxiter=25,
            polish=False,
            rng=3,
        )
        frame, path = pd.DataFrame(rows, columns=[*"abcdeg", "cost"]), folder / f"log.{suffix}"
        writers = {
            "xlsx": frame.to_excel,
            "parquet": frame.to_parquet,
            "tsv": lambda *a, **k: frame.to_csv(*a, sep="\t", **k),
        }
        writers.get(suffix, frame.to_csv)(path, index=False)
        return [path], {"b", "e"}

    return pytest.param(write, id=suffix)


@pytest.mark.slow
@pytest.mark.parametrize(
    "write",
    [write_optuna, write_ioh, write_bit_strings, *map(table_writer, ["csv.gz", "tsv", "xlsx", "parquet"])],
)
def test_each_format_names_the_planted_drivers(tmp_path, write):
    arguments, drivers = write(tmp_path)
    result = cli("explain", *arguments, "--out", tmp_path / "out")
    assert result.returncode == 0, result.stderr
    assert named(tmp_path / "out") == drivers and blemishes(tmp_path / "out" / "site") == []


def write_pycma(folder):
    import cma

    cma.fmin2(
        bowl,
        np.zeros(6),
        1.0,
        {"seed": 1, "maxiter": 50, "verb_disp": 0, "verb_filenameprefix": f"{folder}/outcmaes/"},
    )
    return folder / "outcmaes"


@pytest.mark.slow
@pytest.mark.parametrize("write", [write_pycma, lambda folder: write_ioh(folder, every=False)[0][0]])
def test_a_thin_log_says_what_it_cannot_support(tmp_path, write):
    assert cli("explain", write(tmp_path), "--out", tmp_path / "out").returncode == 0
    (page,) = (tmp_path / "out" / "site" / "pairs").rglob("*.html")
    assert "nothing is said of the population" in page_text(
        page
    ) and "of the gain came by generation" in page_text(page)
    named_here = query(tmp_path / "out", "SELECT variable FROM importance WHERE named")
    variables = [row["variable"] for row in query(tmp_path / "out", "FROM variables ORDER BY position")]
    assert {variables.index(row["variable"]) for row in named_here} == {1, 4}
    assert query(tmp_path / "out", "FROM alignment") == [] and blemishes(tmp_path / "out" / "site") == []


def test_a_log_read_in_mid_write_or_corrected_stays_one_run(tmp_path):
    x = np.random.default_rng(0).normal(size=(60, 2)) * np.linspace(3, 0.1, 60)[:, None]
    lines = ["generation,a,b,cost", *(f"{n // 6},{a},{b},{9 * a * a + b * b}" for n, (a, b) in enumerate(x))]
    corrected = [*lines[:20], lines[20].rpartition(",")[0] + ",7.5", *lines[21:]]
    other_run = [*lines[:7], *(line.rpartition(",")[0] + f",{1 / n}" for n, line in enumerate(lines[7:], 1))]
    log = tmp_path / "log.csv"

    def stored(text):
        log.write_text(text)
        result = reportgen.explain(log, maximise=False, out=tmp_path / "out", on_clash="add")
        return result.sql("SELECT count(*) AS n FROM solutions GROUP BY run")["n"].to_pylist()

    assert stored("\n".join(lines[:31])[:-9]) == [30]
    assert stored("\n".join(lines)) == stored("\n".join(corrected)) == [60]
    assert stored("\n".join(other_run)) == [60, 60]


def test_algorithms_may_name_a_problems_variables_differently(tmp_path):
    frame = log(1)
    x, fitness = frame[["a", "b", "c"]].to_numpy().reshape(20, 6, 3), frame.fitness.to_numpy().reshape(20, 6)
    names = ["width", "height", "depth"]
    for algorithm, worse, more in (
        ("one", 0, {}),
        ("two", 5, {"names": names}),
        ("three", 9, {"names": names}),
    ):
        given = {"objective": lambda v, worse=worse: 50 * v[0] ** 2 + v[1] ** 2 + worse} if more else {}
        reportgen.explain(
            x, fitness + worse, out=tmp_path, algorithm=algorithm, maximise=False, **more, **given
        )
    text = page_text(tmp_path / "site" / "problems" / "problem.html")
    assert "over variables 1 and 2" in text and "No variable stands out" not in text


def test_a_temporary_site_outlives_its_explanation():
    home = reportgen.explain(log(1), maximise=False).site()
    gc.collect()
    assert home.is_file()
    shutil.rmtree(home.parents[1])


def test_no_folder_of_this_machine_is_published(tmp_path):
    log(1).to_csv(tmp_path / "log.csv", index=False)
    (tmp_path / "own.py").write_text("def cost(v): return 50 * v[0] ** 2 + v[1] ** 2")
    flags = [f"--out={tmp_path}/out", f"--objective={tmp_path}/own.py:cost", "--minimise"]
    assert run_command(["explain", str(tmp_path / "log.csv"), *flags]) == 0
    pages = [html.unescape(path.read_text()) for path in (tmp_path / "out" / "site").rglob("*.html")]
    assert any("--out=out --objective=own.py:cost" in page for page in pages)
    assert not any(tmp_path.name in page for page in pages)


def test_an_import_that_fails_leaves_no_run_behind(tmp_path):
    with pytest.raises(reportgen.InputError, match="division by zero"):
        reportgen.explain(log(1), out=tmp_path, maximise=False, objective=lambda v: 1 / 0)
    assert list(tmp_path.rglob("*.parquet")) == []


def test_a_report_is_the_same_whether_the_blank_warehouse_is_new_kept_or_damaged(tmp_path, monkeypatch):
    monkeypatch.setattr("reportgen.pipeline.publishing.cache_folder", lambda: tmp_path / "cache")

    def tables(name):
        reportgen.explain(log(1), out=tmp_path / name, problem="p", maximise=False)
        return contents(tmp_path / name)

    new = tables("new")
    assert tables("kept") == new
    (blank,) = (tmp_path / "cache").iterdir()
    blank.write_bytes(blank.read_bytes()[:-100])
    assert tables("damaged") == new
