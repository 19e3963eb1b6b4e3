"""A real Optuna study, followed by the command, in a page that nobody reloads."""

import functools
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing

import pytest

import reportgen
from reportgen.site.preview import BUILD_ADDRESS, preview_server
from reportgen.store.folder import Folder

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")]
PATIENCE = 300
WITHOUT_RESTING = "from reportgen.flows import cli, following; following.CORE_SHARE = 1; cli.main()"
# For each line of input it runs that many trials.
WORKER = """
import sys, optuna
optuna.logging.set_verbosity(optuna.logging.ERROR)
def objective(trial):
    loss = (trial.suggest_float("rate", 0, 1) - 0.3) ** 2 + 0.02 * trial.suggest_int("depth", 1, 6)
    for step in range(3):
        trial.report(loss + 1 / (step + 1), step)
        if trial.should_prune():
            raise optuna.TrialPruned
    return loss + 1 / 3
study = optuna.create_study(
    study_name="tuning", storage=sys.argv[1], load_if_exists=True, pruner=optuna.pruners.MedianPruner(),
    sampler=optuna.samplers.TPESampler(seed=int(sys.argv[2])),
)
print("ready", flush=True)
for line in sys.stdin:
    study.optimize(objective, int(line))
    print("done", flush=True)
"""
# All the text and the charts' data, but for the command and the comparison with the report before.
CONTENT = """() => {
  const article = document.querySelector("article").cloneNode(true);
  for (const part of article.querySelectorAll(".rg-changes, h2#answer")) part.remove();
  for (const figure of article.querySelectorAll("figure")) figure.remove();
  const data = article.querySelector("#rg-figures");
  const charts = Object.entries(JSON.parse(data.textContent));
  data.textContent = JSON.stringify(charts.filter(([name]) => !/^(before_and_after|over_time)_/.test(name)));
  const command = /reportgen.explain.*/;
  return article.textContent.replace(command, "").split(/\\s+/).join(" ");
}"""
LOADED = "document.readyState == 'complete'"
PLACE = "id => Math.round(document.getElementById(id).getBoundingClientRect().top)"


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)


def test_an_open_page_follows_two_workers_to_the_page_of_a_fresh_report(tmp_path, browser):
    database, out, said = tmp_path / "study.db", tmp_path / "out", tmp_path / "said"
    with ExitStack() as stack:

        def start(*command, **options):
            hear_ctrl_c = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
            process = stack.enter_context(subprocess.Popen(command, preexec_fn=hear_ctrl_c, **options))
            stack.callback(process.kill)
            return process

        def optimise(trials):
            for worker in workers:
                worker.stdin.write(b"%d\n" % trials)
            assert [worker.stdout.readline() for worker in workers] == [b"done\n"] * 2

        log = stack.enter_context(said.open("w"))
        arguments = "explain", database, "--follow", "--out", out
        command = start(sys.executable, "-c", WITHOUT_RESTING, *arguments, stdout=log, stderr=log)
        until(lambda: "to appear" in said.read_text())
        writer = stack.enter_context(closing(sqlite3.connect(database, timeout=PATIENCE)))
        writer.execute("PRAGMA journal_mode = WAL")  # and while this is open, new trials stay in that log
        workers, pipes = [], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        for seed in "12":
            workers.append(start(sys.executable, "-c", WORKER, f"sqlite:///{database}", seed, **pipes))
            assert workers[-1].stdout.readline() == b"ready\n"
        optimise(12)
        until(lambda: "The site is at" in said.read_text())

        server = stack.enter_context(preview_server(Folder(out), 0))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        stack.callback(server.shutdown)
        page, other = (
            stack.enter_context(closing(browser.new_page(viewport={"width": 1280, "height": 400})))
            for _ in range(2)
        )
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        first = page.evaluate(CONTENT)
        page.evaluate("window.isFirst = true, scrollTo(0, 40)")

        optimise(12)
        states = dict(writer.execute("SELECT state, count(*) FROM trials GROUP BY state"))
        assert states.keys() == {"COMPLETE", "PRUNED"} and sum(states.values()) == 48
        reportgen.explain(database, out=tmp_path / "fresh")
        other.goto((tmp_path / "fresh" / "site" / "index.html").as_uri())
        fresh = other.evaluate(CONTENT)
        assert fresh != first and "Result" in fresh
        page.wait_for_function(f"fresh => {LOADED} && ({CONTENT})() == fresh", arg=fresh, polling=250)
        assert page.evaluate("[window.isFirst, scrollY > 0]") == [None, True]

        command.send_signal(signal.SIGINT)
        assert command.wait(PATIENCE) == 0 and "Traceback" not in said.read_text()

        heading = page.locator("article h2[id]").nth(1).get_attribute("id")
        page.mouse.wheel(0, 1)
        page.evaluate("id => (window.isFirst = true, document.getElementById(id).scrollIntoView())", heading)
        place = page.evaluate(PLACE, heading)
        (out / "site" / "reportgen-revision.txt").touch()
        page.wait_for_function(
            f"([id, top]) => !window.isFirst && {LOADED} && Math.abs(({PLACE})(id) - top) <= 2",
            arg=[heading, place],
            polling=250,
        )

    published = [path for path in (out / "site").rglob("*") if path.suffix in (".html", ".js")]
    assert not any(
        BUILD_ADDRESS.encode() in path.read_bytes() or b"reportgen-place" in path.read_bytes()
        for path in published
    )
    assert len(list(out.rglob("run-*.parquet"))) == 1
