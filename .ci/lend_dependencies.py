"""Links into a site-packages folder what its reportgen requires, from this environment, and nothing else.

That gives a plain install, with no extra and no test tool, in a fraction of pip's time.
"""

import sys
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

from packaging.requirements import Requirement


def lend(to: Distribution, extra: str, folder: Path, done: set[tuple[str, str]]) -> None:
    for required in map(Requirement, to.requires or ()):
        if required.marker and not required.marker.evaluate({"extra": extra}):
            continue
        found = distribution(required.name)
        for name in {file.parts[0] for file in found.files or ()} - {"..", "__pycache__"}:
            if not (folder / name).is_symlink():
                (folder / name).symlink_to(str(found.locate_file(name)))
        for wanted in ("", *required.extras):
            if (found.name, wanted) not in done:
                done.add((found.name, wanted))
                lend(found, wanted, folder, done)


(reportgen,) = distributions(name="reportgen", path=[sys.argv[1]])
lend(reportgen, "", Path(sys.argv[1]), set())
