"""Ray Tune's table of results, from `get_dataframe()`."""

import re
from collections.abc import Sequence

import numpy as np

from reportgen.core.read_options import ReadOptions
from reportgen.read.tools.base import Amendable, Stated, Tool

_SETTING = re.compile(r"(?i)^config/(?=.)")
_OWN = re.compile(
    r"(?i)done|date|pid|hostname|node_ip|logdir|timestamp|trial_id|experiment_(id|tag)|training_iteration"
    r"|checkpoint_dir_name|should_checkpoint|warmup_time|time_(this_iter|total)_s|(timesteps|episodes)_total"
    r"|\w+_since_restore|unnamed: \d+"
)


def _states(titles: Sequence[str]) -> Stated | None:
    settings, own = tuple(filter(_SETTING.match, titles)), tuple(filter(_OWN.fullmatch, titles))
    if not settings or not {"trial_id", "training_iteration", "time_total_s"}.intersection(own):
        return None
    order = next((title for title in ("timestamp", "date") if title in own), None)
    return Stated(
        tool="Ray Tune",
        fitness=tuple(title for title in titles if title not in (*settings, *own)),
        settings=settings,
        results=tuple(title for title in own if title != order),
        order=order,
        amend=_amend,
    )


def _amend(table: Amendable, options: ReadOptions) -> None:
    steps = table.numbers_in("training_iteration")
    if len(np.unique(steps[np.isfinite(steps)])) < 2:
        return
    # A trial that is stopped early ends early, so the order of ending would pass for progress.
    started = table.numbers_in("timestamp") - table.numbers_in("time_total_s")
    if np.isfinite(started).any():
        table.set_numbers("timestamp", started)
    table.notes.append(
        "The trials ran for different numbers of iterations, and this table has only their last results. "
        "Give the experiment's folder to compare them at equal iterations."
    )


TOOL = Tool(_states, marker=_SETTING)
