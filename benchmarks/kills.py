"""Does a study that is killed at a random moment, and resumed, end with the same tables as one left alone?"""

import argparse
import random
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from common import REPORTGEN, describe_machine, timed

from reportgen.store.folder import Folder
from reportgen.topics.registry import schema
from reportgen.topics.study import changes
from reportgen.warehouse.connection import open_warehouse

STUDY = """
runs = {runs}
generations = 30
[[problems]]
suite = "bits"
functions = ["trap5", "checkerboard"]
"""
ABOUT_TIME = ("meta", "history", *changes.TABLES)


def contents(out: Path) -> dict[str, object]:
    """Each table's size and checksum. Files may be split differently, but not their solutions."""
    with open_warehouse(Folder(out).warehouse) as connection:
        return {
            name: connection.execute(f"SELECT count(*), sum(hash(t)) FROM {name} AS t").fetchall()
            for name in schema()
            if name not in (*ABOUT_TIME, "trajectory_files", "manifests")
        }


def kill_and_wait(victim: psutil.Process, command: psutil.Popen) -> list[psutil.Process]:
    """Returns the processes that were left behind."""
    family = []
    with suppress(psutil.NoSuchProcess):
        family = command.children(recursive=True)
        victim.kill()
    command.wait()
    deadline = time.monotonic() + 10
    while (alive := [member for member in family if is_alive(member)]) and time.monotonic() < deadline:
        time.sleep(0.1)
    return alive


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def workers_of(command: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [child for child in command.children() if "reportgen.flows.worker" in child.cmdline()]
    return []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    kills, chance, passed = parser.parse_args().kills, random.Random(1), 0
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        study, earlier, out = Path(scratch, "study.toml"), Path(scratch, "earlier"), Path(scratch, "out")
        study.write_text(STUDY.format(runs=5))
        timed("run", study, "--out", earlier)
        study.write_text(STUDY.format(runs=12))
        seconds = timed("run", study, "--out", Path(scratch, "alone")).seconds
        before, expected = contents(earlier), contents(Path(scratch, "alone"))
        for attempt in range(kills):
            shutil.rmtree(out, ignore_errors=True)
            shutil.copytree(earlier, out)
            command = psutil.Popen(
                [*REPORTGEN, "run", study, "--out", out], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            time.sleep(moment := chance.uniform(0.1, 0.95) * seconds)
            victim = chance.choice(workers_of(command) or [command]) if attempt % 4 == 3 else command
            left = kill_and_wait(victim, command)
            is_whole = contents(out) in (before, expected) and Folder(out).site_revision() is not None
            timed("run", study, "--out", out)
            is_good = is_whole and not left and contents(out) == expected
            passed += is_good
            print(
                (
                    f"{'parent' if victim is command else 'worker'} killed after {moment:4.1f} s: "
                    f"{'same' if is_good else 'DIFFERENT'}"
                ),
                flush=True,
            )
    print(f"{passed} of {kills} gave the same tables, left the last report whole and left no process behind")
    raise SystemExit(passed < kills)


if __name__ == "__main__":
    main()
