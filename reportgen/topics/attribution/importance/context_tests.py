"""A second opinion on the model's choice of variables, by comparing trials within their contexts."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Bools
from reportgen.numerics.blocked import effect_p, has_levels
from reportgen.topics.convergence.trials.sample import Sample

SMALL_CONTEXT = 4  # trials, on average
DOUBTED = 0.04  # each for all the variables together
CONVINCING = 0.02
MOST_TERMS = 40  # contexts times the variables whose effect turns with them


def has_small_contexts(sample: Sample) -> bool:
    return len(sample.x) < SMALL_CONTEXT * len(np.unique(sample.run))


def unsupported(sample: Sample, is_choice: Bools, players: Sequence[int], tested: int) -> list[int]:
    """In small contexts, taking out the levels leaves a trace of the settings that were tried in each."""
    cost = sample.tamed(sample.cost)
    return [
        j
        for j in players
        if effect_p(sample.x, cost, sample.run, is_choice, j, [other for other in players if other != j])
        > DOUBTED / tested
    ]


def overlooked(
    sample: Sample, is_choice: Bools, settings: Sequence[int], players: Sequence[int]
) -> list[int]:
    """Settings with a few levels and one effect in every context.

    Once the `players`' effects turn with the context, the model expects all to, and undervalues a plain one.
    """
    if len(players) * len(np.unique(sample.run)) > MOST_TERMS:
        return []
    cost = sample.tamed(sample.cost)
    return [
        j
        for j in settings
        if j not in players
        and has_levels(sample.x[:, j], is_choice[j])
        and effect_p(sample.x, cost, sample.run, is_choice, j, [k for k in settings if k != j], players)
        < CONVINCING / len(settings)
    ]
