"""Ultralytics' tuner (`tune_results`), and YOLOv5's `evolve.csv`. Both maximise."""

import re
from collections.abc import Sequence

import numpy as np

from reportgen.core.read_options import ReadOptions
from reportgen.read.tools.base import Amendable, Stated, Tool

_NESTED = re.compile(r"^hyperparameters\.(?=.)")
_RESULT = re.compile(r"(?i)(metrics|val|train)/")
# YOLOv5 stores no fitness. Its own is 0.9 of this and 0.1 of mAP_0.5.
_EVOLVED = "metrics/mAP_0.5:0.95"


def _states(titles: Sequence[str]) -> Stated | None:
    nested = tuple(filter(_NESTED.match, titles))
    fitness = tuple(title for title in titles if title.casefold() in ("fitness", _EVOLVED.casefold()))
    if not fitness or not ((nested and "iteration" in titles) or {"lr0", "lrf"} <= set(titles)):
        return None
    flat = tuple(t for t in titles if t not in (*fitness, "iteration") and not _RESULT.match(t))
    return Stated(
        tool="Ultralytics", fitness=fitness[:1], settings=nested or flat, maximise=True, amend=_mark_crashes
    )


def _mark_crashes(table: Amendable, options: ReadOptions) -> None:
    """The tuner writes a fitness of 0 for a training that gave no metrics."""
    fitness = table.numbers_in("fitness")
    crashed = fitness == 0
    for title in table.titles:
        if title.startswith("datasets.") and "metrics/" in title:
            crashed &= ~table.filled(title)
    if crashed.any():
        table.set_numbers("fitness", np.where(crashed, np.nan, fitness))
        table.notes.append("A fitness of 0 without any metrics is how Ultralytics logs a crashed training.")


TOOL = Tool(_states, marker=_NESTED)
