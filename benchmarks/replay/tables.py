"""Tables of real measurements. They are other people's, and are read from a folder outside the project."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

Kind = Literal["real", "log", "integer", "levels", "choice"]  # levels: a few amounts, as in a grid
# For some settings, a number's (low, high) with both ends included, or the choices that are kept.
Space = Mapping[str, Collection]


@dataclass(frozen=True)
class Source:
    name: str  # of its CSV file
    fitness: str
    maximise: bool
    kinds: dict[str, Kind]  # of the settings


def all_of(kind: Kind, *names: str) -> dict[str, Kind]:
    return dict.fromkeys(names, kind)


TUNING = (
    Source(
        "arylation",
        "yield",
        True,
        all_of("choice", "Base_SMILES", "Ligand_SMILES", "Solvent_SMILES")
        | all_of("levels", "Concentration", "Temp_C"),
    ),
    Source(
        "amination",
        "yield",
        True,
        all_of("choice", "Aryl_halide_SMILES", "Additive_SMILES", "Base_SMILES", "Ligand_SMILES"),
    ),
    Source(
        "translation",
        "dev_bleu",
        True,
        all_of("levels", "bpe_symbols", "num_layers", "num_embed", "num_hidden")
        | all_of("levels", "attention_heads", "learning_rate"),
    ),
    Source(
        "alexnet",
        "top_1",
        True,
        all_of("integer", "epochs", "lr_peak_epoch")
        | all_of("levels", "batch_size")
        | all_of("log", "lr", "weight_decay")
        | all_of("real", "momentum", "label_smoothing"),
    ),
    Source(
        "deberta",
        "matched_accuracy",
        True,
        all_of("integer", "num_train_epochs", "train_batch_size")
        | all_of("log", "learning_rate")
        | all_of("real", "warmup_share", "cls_drop_out"),
    ),
    Source("barrel", "toughness", True, all_of("levels", "n", "theta", "r", "t")),
    Source(
        "nanoparticles",
        "loss",
        False,
        all_of("real", "QAgNO3(%)", "Qpva(%)", "Qtsc(%)", "Qseed(%)", "Qtot(uL/min)"),
    ),
)
_LIKE = {source.name: source.kinds for source in TUNING}
# Nothing is tuned on these. prepare.py says where they come from.
HELD_OUT = (
    Source(
        "suzuki",
        "yield",
        True,
        all_of("choice", "Electrophile_SMILES", "Nucleophile_SMILES", "Ligand_SMILES")
        | all_of("choice", "Base_SMILES", "Solvent_SMILES"),
    ),
    Source("somali", "dev_bleu", True, _LIKE["translation"]),
    Source("convnext", "top_1", True, _LIKE["alexnet"]),
    Source("deberta_v3", "matched_accuracy", True, _LIKE["deberta"]),
    Source(
        "hplc",
        "peak_area",
        True,
        all_of("real", "sample_loop", "additional_volume", "tubing_volume", "sample_flow")
        | all_of("real", "push_speed", "wait_time"),
    ),
    # The fifth part of the blend, D8, is what these four leave.
    Source("blends", "conductivity", True, all_of("real", "P3HT", "D1", "D2", "D6")),
)
SETS = {"tuning": TUNING, "held-out": HELD_OUT}


@dataclass(frozen=True, eq=False)
class Table:
    """A row for each design."""

    name: str
    fitness: str
    maximise: bool
    kinds: dict[str, Kind]
    designs: pd.DataFrame
    repeats: list[np.ndarray]  # each design's measurements

    @property
    def sign(self) -> float:
        """Turns a fitness into a cost, and back."""
        return -1.0 if self.maximise else 1.0

    @cached_property
    def truth(self) -> np.ndarray:
        """Each design's mean fitness."""
        return np.array([measured.mean() for measured in self.repeats])

    @cached_property
    def cost(self) -> np.ndarray:
        return self.sign * self.truth

    @property
    def span(self) -> float:
        """The distance from the median design to the best."""
        return float(np.median(self.cost) - self.cost.min())

    @property
    def is_grid(self) -> bool:
        return set(self.kinds.values()) <= {"levels", "choice"}

    @cached_property
    def values(self) -> dict[str, np.ndarray]:
        """Each setting's distinct values, sorted."""
        return {name: np.unique(self.designs[name].to_numpy()) for name in self.kinds}

    def place(self, name: str, value) -> np.ndarray:
        """From 0 to 1 over the setting's range. Levels are evenly spaced, and a choice is its index."""
        values, kind = self.values[name], self.kinds[name]
        if kind == "choice":
            return pd.Index(values).get_indexer(np.atleast_1d(value)).astype(float)
        if kind == "levels":
            return np.interp(value, values, np.linspace(0, 1, len(values)))
        scale = np.log if kind == "log" else np.asarray
        return (scale(value) - scale(values[0])) / (scale(values[-1]) - scale(values[0]))

    @cached_property
    def places(self) -> dict[str, np.ndarray]:
        return {name: self.place(name, self.designs[name].to_numpy()) for name in self.kinds}

    def nearest(self, point: Mapping, among: np.ndarray | None = None) -> int:
        """The row nearest to any point, of those that the mask `among` allows."""
        distance = np.zeros(len(self.designs))
        for name in self.kinds:
            if name in point:
                gap = self.places[name] - self.place(name, point[name])
                distance += gap != 0 if self.kinds[name] == "choice" else gap**2
        return int((distance if among is None else np.where(among, distance, np.inf)).argmin())

    def outside(self, space: Space | None) -> np.ndarray:
        """Each row's squared distance from the space, which is 0 within it."""
        distance = np.zeros(len(self.designs))
        for name, kept in (space or {}).items():
            if self.kinds.get(name) == "choice":
                distance += ~self.designs[name].isin(list(kept)).to_numpy()
            elif name in self.kinds:
                low, high = self.place(name, np.array([min(kept), max(kept)], float))
                gap = self.places[name] - np.clip(self.places[name], low - 1e-9, high + 1e-9)
                distance += gap**2
        return distance

    def within(self, space: Space | None) -> np.ndarray:
        """A mask of the rows in the space. It may be empty."""
        return self.outside(space) == 0


def table_of(source: Source, frame: pd.DataFrame) -> Table:
    groups = frame.groupby(list(source.kinds), sort=False)[source.fitness]
    designs = pd.DataFrame([key for key, _ in groups], columns=list(source.kinds))
    repeats = [measured.to_numpy(float) for _, measured in groups]
    return Table(source.name, source.fitness, source.maximise, source.kinds, designs, repeats)


@cache
def load(folder: Path | str, which: str = "tuning") -> dict[str, Table]:
    """A set's tables, by name."""
    tables = {}
    for source in SETS[which]:
        path = Path(folder) / f"{source.name}.csv"
        if not path.is_file():
            raise SystemExit(f"{path} is missing. Give --measured the folder of the {which} tables.")
        tables[source.name] = table_of(source, pd.read_csv(path))
    return tables
