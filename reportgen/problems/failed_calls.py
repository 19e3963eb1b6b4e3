"""What is left of a program's failed calls: their last words, and a few of their folders."""

import re
import shutil
from pathlib import Path

from filelock import FileLock

from reportgen.core.names import digest, slug
from reportgen.core.study import ProblemSpec
from reportgen.store.folder import Folder

STDOUT, STDERR = "stdout.txt", "stderr.txt"
MOST_KEPT = 10  # for each problem
TAIL_BYTES, TAIL_LINES = 2000, 8
_OURS = re.compile(r"[0-9a-f]{6}-[0-9a-f]{10}")
_CONTROLS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def last_words(call: Path) -> str:
    """The end of a message. A solver may print its error on standard output, and its wrapper on the other."""
    return "".join(
        f"\nIts {stream} ended:" + "".join(f"\n    {line}" for line in lines)
        for name, stream in ((STDOUT, "standard output"), (STDERR, "standard error"))
        if (lines := _tail(call / name))
    )


def _tail(path: Path) -> list[str]:
    if not path.is_file():
        return []
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - TAIL_BYTES))
        lines = file.read(TAIL_BYTES).decode(errors="replace").splitlines()
    return list(filter(None, (_CONTROLS.sub("", line).rstrip() for line in lines)))[-TAIL_LINES:]


def keep(call: Path, out: Folder, problem: ProblemSpec, input_key: str, command: str) -> str:
    """Move a call's folder to where the user finds it, and return the sentence that says so.

    Those of an earlier version of the problem make room. One that stops its pair is always kept.
    """
    assert problem.code
    version = digest([problem.options, problem.code.files, problem.revision, problem.time_limit])[:6]
    home = out.failed_calls / slug(problem.name)
    place = home / f"{version}-{input_key[:10]}"
    call.mkdir(exist_ok=True)  # the program may have removed it
    (call / "command.txt").write_text(f"{command}\n", encoding="utf-8")
    with FileLock(out.scratch / "failed-calls.lock"):
        home.mkdir(parents=True, exist_ok=True)
        others = [path for path in home.iterdir() if _OURS.fullmatch(path.name) and path != place]
        if len(others) >= MOST_KEPT:
            oldest = min(others, key=lambda path: (path.name.startswith(version), path.stat().st_mtime))
            if oldest.name.startswith(version) and problem.on_error == "skip":
                return f"The files of {len(others)} such calls are in {home}"
            shutil.rmtree(oldest, ignore_errors=True)
        shutil.rmtree(place, ignore_errors=True)
        try:
            call.rename(place)
        except OSError:  # Windows moves no folder in which a killed process still has a file open
            shutil.copytree(call, place, symlinks=True, dirs_exist_ok=True)
    return f"The call's files are in {place}"
