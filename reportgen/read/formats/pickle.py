"""Pickles, which are recognised only to be refused."""

from pathlib import Path
from typing import NoReturn

from reportgen.core.read_options import ReadOptions
from reportgen.read.formats.base import Format, starts_with
from reportgen.read.logs import NotALogError

_ENDINGS = (".pkl", ".pickle", ".joblib")


def _recognises(path: Path, options: ReadOptions) -> bool:
    return path.suffix.lower() in _ENDINGS or any(starts_with(path, bytes([0x80, n])) for n in range(2, 6))


def _refuse(path: Path, options: ReadOptions) -> NoReturn:
    raise NotALogError(
        f"{path.name} is a pickle, which is never loaded, since loading one can run any code. If you trust "
        "it, load it in Python and pass the Optuna study, scikit-learn search, Hyperopt Trials or data frame "
        'to reportgen.explain(), or export a data frame with to_csv("log.csv").'
    )


FORMAT = Format(_recognises, _refuse, _ENDINGS)
