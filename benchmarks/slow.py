"""With an objective of 0.2 s a call: what does a second worker save, and what does a kill cost?"""

import subprocess
import tempfile
import time
from pathlib import Path

import psutil
from common import REPORTGEN, describe_machine, timed
from kills import contents, kill_and_wait

STUDY = """runs = 1
generations = 30
population = 20
[[problems]]
name = "simulator"
objective = "simulator.py:cost"
variables = { a = [-5, 5], b = [-5, 5], c = [-5, 5] }
[[algorithms]]
kind = "de"
"""
SIMULATOR = """import time

def cost(x):
    time.sleep(0.2)
    with open({calls!r}, "a") as calls:
        calls.write(".")
    return x**2 @ [9, 3, 1]
"""


def main() -> None:
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        study, calls, resumed = (Path(scratch, name) for name in ("study.toml", "calls", "resumed"))
        study.write_text(STUDY)
        Path(scratch, "simulator.py").write_text(SIMULATOR.format(calls=str(calls)))
        seconds = {}
        for workers in (1, 2):
            calls.write_text("")
            out = Path(scratch, str(workers))
            seconds[workers] = timed("run", study, "--out", out, "--workers", workers).seconds
            print(
                f"--workers {workers}: {seconds[workers]:.0f} s for {calls.stat().st_size} calls", flush=True
            )
        print(f"Two workers take {seconds[2] / seconds[1]:.0%} of the time of one.")
        needed = calls.stat().st_size
        calls.write_text("")
        arguments = ["run", study, "--out", resumed, "--workers", "2"]
        command = psutil.Popen([*REPORTGEN, *arguments], stderr=subprocess.DEVNULL)
        while calls.stat().st_size < needed / 2 and command.poll() is None:
            time.sleep(0.13)
        kill_and_wait(command, command)
        timed(*arguments)
        is_same = contents(resumed) == contents(Path(scratch, "1")) == contents(Path(scratch, "2"))
        print(f"Killed and resumed: {calls.stat().st_size - needed} calls again, same tables: {is_same}")
    raise SystemExit(not is_same)


if __name__ == "__main__":
    main()
