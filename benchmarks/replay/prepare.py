"""Where the measured tables come from, and how each is cut down to a CSV file.

    PYTHONPATH=benchmarks python -m replay.prepare                       lists the files and their terms
    PYTHONPATH=benchmarks python -m replay.prepare DOWNLOADS MEASURED    prepares those found in DOWNLOADS

It downloads nothing. Save each file as DOWNLOADS/OWNER/REPOSITORY/PATH, as a clone has it.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from replay.tables import SETS

SOURCES = {source.name: source for sources in SETS.values() for source in sources}


@dataclass(frozen=True)
class Repository:
    name: str  # on GitHub
    commit: str
    terms: str


EDBO = Repository(
    "b-shields/edbo", "9b41eac3f6d9e520547702fd5b0c7ef6441625a4", "MIT, © 2020 Benjamin J. Shields"
)
NMT = Repository("Este1le/hpo_nmt", "7bd0a402b332a6fdea8bdfeabb0271afa5c5be1f", "MIT, © 2020 Xuan Zhang")
OPDA = Repository(
    "nicholaslourie/opda", "9529a34b7715e0b32920f630c1f7f7ff6f891060", "CC BY-SA 4.0, © Nicholas Lourie"
)
PV_LAB = Repository(
    "PV-Lab/Benchmarking",
    "7585c517ad88e676c42c6bf24a8ad278e01ddb21",
    "MIT, © 2020 MIT PVLab (its README says BSD-2-Clause, and asks to cite Liang and others, 2021)",
)
OLYMPUS = Repository(
    "aspuru-guzik-group/olympus", "440b6b58ebfcaa2391cff7e94b570fb4fda98d68", "MIT, © 2020 Aspuru-Guzik group"
)


def _translation(path: Path) -> pd.DataFrame:
    """The .evals file beside it holds the results, of which BLEU is the first."""
    frame = pd.read_csv(path, sep="\t", names=list(SOURCES["translation"].kinds))
    return frame.assign(dev_bleu=pd.read_csv(path.with_suffix(".evals"), sep="\t", header=None)[0])


def _image_net(path: Path) -> pd.DataFrame:
    """The best epoch's accuracy, or 0 for a trial that diverged before the first."""
    frame = pd.read_json(path, lines=True, precise_float=True)
    best = [max((epoch["top_1"] for epoch in curve), default=0) for curve in frame.learning_curve]
    return frame.assign(top_1=best).round({"top_1": 5})


def _deberta(path: Path) -> pd.DataFrame:
    frame = pd.read_json(path, lines=True, precise_float=True)
    return frame.assign(
        warmup_share=(frame.warmup_steps / frame.total_model_steps).round(4),
        matched_accuracy=[round(each["matched"][-1][1], 5) for each in frame.learning_curves],
    )


_blends = partial(pd.read_csv, header=0, names=["P3HT", "D1", "D2", "D6", "D8", "conductivity"])
_hplc = partial(pd.read_csv, names=[*SOURCES["hplc"].kinds, "peak_area"])
_REACTION = "experiments/data/{}/experiment_index.csv".format

# Each table's repository, path, reader, and who measured it.
ORIGINS: dict[str, tuple[Repository, str, Callable[[Path], pd.DataFrame], str]] = {
    "arylation": (EDBO, _REACTION("direct_arylation"), pd.read_csv, "Shields and others"),
    "amination": (EDBO, _REACTION("aryl_amination"), pd.read_csv, "Ahneman and others"),
    "translation": (NMT, "datasets/sw-en.hyps", _translation, "Zhang and Duh"),
    "alexnet": (OPDA, "data/alexnet/alexnet_tuning.results.jsonl", _image_net, "Lourie"),
    "deberta": (OPDA, "data/deberta/deberta-base_tuning.results.jsonl", _deberta, "Lourie"),
    "barrel": (PV_LAB, "datasets/Crossed barrel_dataset.csv", pd.read_csv, "Gongora and others"),
    "nanoparticles": (PV_LAB, "datasets/AgNP_dataset.csv", pd.read_csv, "Mekki-Berrada and others"),
    "suzuki": (EDBO, _REACTION("suzuki"), pd.read_csv, "Perera and others"),
    "somali": (NMT, "datasets/so-en.hyps", _translation, "Zhang and Duh"),
    "convnext": (OPDA, "data/convnext/convnext-tiny_tuning.results.jsonl", _image_net, "Lourie"),
    "deberta_v3": (OPDA, "data/deberta/deberta-v3-base_tuning.results.jsonl", _deberta, "Lourie"),
    "hplc": (OLYMPUS, "src/olympus/datasets/dataset_hplc/data.csv", _hplc, "Roch, Häse and others"),
    "blends": (PV_LAB, "datasets/P3HT_dataset.csv", _blends, "Bash and others"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("downloads", type=Path, nargs="?")
    parser.add_argument("measured", type=Path, nargs="?")
    arguments = parser.parse_args()
    if arguments.downloads and not arguments.measured:
        parser.error("give the folder for the prepared tables too")
    for name, (repository, path, read, credit) in ORIGINS.items():
        print(f"{name}: https://github.com/{repository.name}/blob/{repository.commit}/{path}")
        print(f"    Measured by {credit}. {repository.terms}.")
        if arguments.downloads and (file := arguments.downloads / repository.name / path).is_file():
            table = read(file)[[*SOURCES[name].kinds, SOURCES[name].fitness]]
            arguments.measured.mkdir(parents=True, exist_ok=True)
            table.to_csv(arguments.measured / f"{name}.csv", index=False)
            print(f"    Prepared {len(table):,} rows.")


if __name__ == "__main__":
    main()
