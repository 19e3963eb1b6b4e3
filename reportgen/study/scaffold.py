"""The files that `reportgen init` writes."""

import json
import re
from importlib.metadata import distribution
from pathlib import Path

from reportgen.core.errors import InputError

STARTER = Path(__file__).parent / "starter"
FILES = {
    "study.toml": "study.toml",
    "bracket.py": "bracket.py",
    "workflow.yml": ".github/workflows/report.yml",
    "requirements.txt": "requirements-report.txt",
}


def write_starter(folder: Path) -> list[Path]:
    """Nothing is written if any of the files exists."""
    for target in FILES.values():
        if (folder / target).exists():
            raise InputError(
                f"{folder / target} already exists, so nothing was written. Name another folder."
            )
    try:
        for source, target in FILES.items():
            text = (STARTER / source).read_text(encoding="utf-8")
            (folder / target).parent.mkdir(parents=True, exist_ok=True)
            addition = installed_from() or "" if source == "requirements.txt" else ""
            (folder / target).write_text(text + addition, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{folder}: cannot write here ({error.strerror}). Name another folder.") from None
    return [folder / target for target in FILES.values()]


def installed_from() -> str | None:
    """A requirement that installs this very commit, if pip took it from a remote git repository."""
    origin = json.loads(distribution("reportgen").read_text("direct_url.json") or "{}")
    if "vcs_info" not in origin or origin["url"].startswith("file:"):
        return None
    url = re.sub(r"^(https?://)[^/]*@", r"\1", origin["url"])  # a token must not be committed
    return f"reportgen @ git+{url}@{origin['vcs_info']['commit_id']}\n"
