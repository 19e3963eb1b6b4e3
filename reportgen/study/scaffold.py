"""The files that `reportgen init` writes."""

import json
import re
import shlex
from importlib.metadata import distribution
from pathlib import Path, PurePosixPath

from reportgen.core.errors import InputError
from reportgen.core.names import slug

STARTER = Path(__file__).parent / "starter"
WORKFLOW = Path(".github", "workflows", "report.yml")
REQUIREMENTS = "requirements-report.txt"
_PUBLISHING = "      - if: github.event_name != 'pull_request'\n"  # from here to the workflow's end


def write_starter(folder: Path) -> list[Path]:
    """Nothing is written if any of the files exists."""
    workflow, steps = _workflow(folder)
    texts = {
        folder / "study.toml": _starter("study.toml"),
        folder / "bracket.py": _starter("bracket.py"),
        workflow: steps,
        folder / REQUIREMENTS: _starter("requirements.txt") + (installed_from() or ""),
    }
    for path in texts:
        if path.exists():
            raise InputError(f"{path} already exists, so nothing was written. Name another folder.")
    for path, text in texts.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="\n")
        except OSError as error:
            raise InputError(
                f"{path.parent}: cannot write here ({error.strerror}). Name another folder."
            ) from None
    return list(texts)


def _starter(name: str) -> str:
    return (STARTER / name).read_text(encoding="utf-8")


def _workflow(folder: Path) -> tuple[Path, str]:
    """Its place and its text. GitHub looks for workflows only at the top of a repository."""
    text, inner = _starter("workflow.yml"), folder.resolve()
    top = next((each for each in (inner, *inner.parents) if (each / ".git").exists()), inner)
    if top == inner:
        return folder / WORKFLOW, text
    within = PurePosixPath(*inner.relative_to(top).parts)
    for name in ("study.toml", REQUIREMENTS):
        text = text.replace(f" {name}", " " + shlex.quote(f"./{within / name}"))
    path = top / WORKFLOW
    if not path.exists():
        return path, text
    name = slug(str(within))
    heading = "# Builds this report without publishing it: a repository has only one Pages site.\n"
    text = heading + text[text.index("name: Report") : text.index(_PUBLISHING)]
    text = text.replace("name: Report", f"name: Report {name}").replace(": report-", f": {name}.report-")
    return path.with_stem(f"report-{name}"), text


def installed_from() -> str | None:
    """A requirement that installs this very commit, if pip took it from a remote git repository."""
    origin = json.loads(distribution("reportgen").read_text("direct_url.json") or "{}")
    if "vcs_info" not in origin or origin["url"].startswith("file:"):
        return None
    url = re.sub(r"^(https?://)[^/]*@", r"\1", origin["url"])  # a token must not be committed
    return f"reportgen @ git+{url}@{origin['vcs_info']['commit_id']}\n"
