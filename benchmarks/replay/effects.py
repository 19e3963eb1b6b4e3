"""What is said to matter, and to have no effect, against what each setting is worth in the whole table."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import KFold, cross_val_predict

from replay.studies import CACHE, Study, explained, studies
from replay.tables import Table
from reportgen.topics.attribution import importance

LARGE = 0.15  # of R²
MATTERS = 0.1
IDLE = 2


def _r2(table: Table, names: list[str]) -> float:
    x, y = np.column_stack([table.places[name] for name in names]), table.truth
    is_choice = [table.kinds[name] == "choice" for name in names]
    trees = HistGradientBoostingRegressor(categorical_features=is_choice, min_samples_leaf=5, max_iter=60)
    predicted = cross_val_predict(trees, x, y, cv=KFold(5, shuffle=True, random_state=0))
    return float(1 - np.mean((predicted - y) ** 2) / y.var())


@cache
def worth(table: Table) -> dict[str, float]:
    """The held-out R² that boosted trees lose without each setting."""
    key = hashlib.sha256(table.designs.to_csv().encode() + table.truth.tobytes()).hexdigest()[:32]
    path = CACHE / f"worth-{key}.json"
    if not path.exists():
        names = list(table.kinds)
        whole = _r2(table, names)
        CACHE.mkdir(exist_ok=True)
        path.write_text(json.dumps({a: whole - _r2(table, [b for b in names if b != a]) for a in names}))
    return json.loads(path.read_text())


def claims(study: Study) -> Iterator[dict]:
    """What the page says of each setting."""
    found = explained(study, importance.TOPIC)["importance"].findings()[0]
    for name in study.settings:
        yield {
            "table": study.table.name,
            "sampler": study.sampler,
            "seed": study.seed,
            "trials": len(study),
            "setting": name,
            "is_planted": name in study.idle,
            "worth": worth(study.table).get(name, 0.0),
            "named": name in found.variables,
            "no_effect": name in found.idle,
            "untold": name in found.untold,
            "trials_to_tell": found.trials_to_tell,
        }


def rate(held: pd.Series) -> str:
    return f"{held.sum()} of {len(held)} ({held.mean():.1%})" if len(held) else "none"


def print_rates(said: pd.DataFrame) -> None:
    print(
        "| Studies | Large settings named | Idle settings named | 'No effect' of one that matters |", end=" "
    )
    print("Idle settings cleared |\n|---|---|---|---|---|")
    for label, own in [
        ("all", said),
        *said.groupby("trials"),
        *said.groupby("sampler"),
        *said.groupby("table"),
    ]:
        rates = (
            own.named[own.worth >= LARGE],
            own.named[own.is_planted],
            own.worth[own.no_effect] >= MATTERS,
            own.no_effect[own.is_planted],
        )
        print(f"| {label} | {' | '.join(map(rate, rates))} |")


def told_in_time(said: pd.DataFrame) -> pd.Series:
    """Whether an untold setting is named or cleared at the first size with the trials asked for."""
    same = ["table", "sampler", "seed", "setting"]
    pairs = said[said.untold].merge(said, on=same, suffixes=("", "_later"))
    later = pairs[pairs.trials_later >= pairs.trials_to_tell.astype(float)].sort_values("trials_later")
    first = later.drop_duplicates([*same, "trials"])
    return first.named_later | first.no_effect_later


def judge(tables: Iterable[Table], seeds: Iterable[int]) -> None:
    said = pd.DataFrame([row for study in studies(tables, seeds, idle=IDLE) for row in claims(study)])
    print_rates(said)
    print(f"\nTold by the trials that were said to be needed: {rate(told_in_time(said))}")
