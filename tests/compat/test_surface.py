"""Released names keep their meaning. The pins come from release 0.1.0: add to them, but never renew them."""

import json

import pytest
from compat.surface import broken, commands, meaning, pinned, python_api, signature, study
from support import write_study

from reportgen.pipeline import identity
from reportgen.study.load import load_study

RATE, ETA, FLAG = [0, 1], [1, 100], [True, False]
VARIANTS = [
    f"DE/{s}/{n}/{x}" for s in ("rand", "best", "target-to-best") for n in (1, 2) for x in ("bin", "exp")
]
# Each option's choices, or the ends of its range.
ACCEPTED = {
    "ga": {
        "crossover_prob": RATE,
        "crossover_eta": ETA,
        "mutation_prob": RATE,
        "mutation_eta": ETA,
        "eliminate_duplicates": FLAG,
        "n_offsprings": [1, 10**6],
    },
    "de": {"CR": RATE, "F": [0, 2], "prob_mut": RATE, "variant": VARIANTS, "jitter": FLAG},
    "pso": {
        "w": [0, 2],
        "c1": [0, 10],
        "c2": [0, 10],
        "adaptive": FLAG,
        "initial_velocity": ["random", "zero"],
        "max_velocity_rate": RATE,
        "pertube_best": FLAG,
    },
    "cma-es": {"sigma": [1e-9, 1 / 3], "restarts": [0, 10**6], "bipop": FLAG, "CMA_active": FLAG},
    "bit-ga": {"crossover_rate": RATE, "mutation_rate": RATE},
    "pbil": dict.fromkeys(
        ["learning_rate", "negative_learning_rate", "mutation_rate", "mutation_shift"], RATE
    ),
}


def test_the_python_api_keeps_its_signatures():
    assert broken(pinned("python"), python_api()) == []


def test_commands_keep_their_flags_defaults_and_choices():
    assert broken(pinned("commands"), commands()) == []


@pytest.mark.parametrize("name", ["defaults", "every_key"])
def test_study_keys_keep_their_meaning(name):
    assert broken(pinned(name), meaning(name)) == []


@pytest.mark.parametrize("kind", ACCEPTED)
def test_options_accept_what_they_did(tmp_path, kind):
    given = [(option, value) for option, values in ACCEPTED[kind].items() for value in values]
    text = '[[problems]]\nobjective = "own.py:f"\nvariables = { a = "binary" }\n' + "".join(
        f'[[algorithms]]\nkind = "{kind}"\nname = "{number}"\noptions.{option} = {json.dumps(value)}\n'
        for number, (option, value) in enumerate(given)
    )
    pairs = load_study(str(write_study(tmp_path, text, own="f = sum"))).pairs
    for pair, (option, value) in zip(pairs, given, strict=True):
        assert pair.algorithm.options[option] == value


@pytest.mark.parametrize("name", ["defaults", "every_key"])
def test_stored_runs_keep_their_keys(name, monkeypatch):
    """A changed key makes every user run that pair again, which only ENGINE_VERSION may ask for."""
    monkeypatch.setattr(identity, "ENGINE_VERSION", 1)
    keys = {" on ".join(pair.names): identity.trajectory_key(pair) for pair in study(name).pairs}
    assert broken(pinned("trajectory_keys")[name], keys) == []


@pytest.mark.parametrize(
    ("later", "is_compatible"),
    [
        (lambda a, b=1, new=0, *, newer=0, c=2: None, True),
        (lambda a, new=0, b=1, *, c=2: None, False),
        (lambda a, b=1, *, c=2, new: None, False),
        (lambda a, b=1, *, c=3: None, False),
        (lambda a, *, b=1, c=2: None, False),
        (lambda a, b=1: None, False),
    ],
)
def test_a_pin_allows_additions_and_nothing_else(later, is_compatible):
    assert (broken(signature(lambda a, b=1, *, c=2: None), signature(later)) == []) == is_compatible
