"""Costs that the pairs of one problem share, kept while a command runs."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.names import digest
from reportgen.core.objective import Cost
from reportgen.store.atomic import write_bytes


@dataclass(frozen=True)
class FileMemo:
    folder: Path

    def __call__(self, x: Floats, cost: Cost) -> Floats:
        path = self.folder / f"{digest(x.tobytes())}.npy"
        if path.exists():
            return np.asarray(np.load(path))
        np.save(buffer := io.BytesIO(), costs := cost(x))
        write_bytes(path, buffer.getvalue())
        return costs
