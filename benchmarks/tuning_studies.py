"""Optuna studies in which a few planted settings matter, and studies of pure noise."""

import itertools
import math
import warnings
from dataclasses import dataclass

import numpy as np
import optuna

SAMPLERS = ("tpe", "random", "grid", "cma-es")
TRIALS = (30, 50, 75, 100, 150, 300)
SHAPES = {
    "bowl": lambda d: d**2,
    "cone": lambda d: np.abs(d),
    "plateau": lambda d: np.maximum(np.abs(d) - 0.12, 0) ** 1.5,
    "well": lambda d: 1 - np.exp(-((d / 0.3) ** 2)),
    "lopsided": lambda d: np.where(d > 0, 4, 1) * d**2,
}
FORMS = ("sum", "sum", "exponential", "accuracy", "product")
NOISE = (0, 0.05, 0.1, 0.2)  # of the signal's standard deviation


@dataclass
class Setting:
    name: str
    kind: str  # real, log, integer or choice
    size: int  # of a choice or an integer
    parent: str | None = None  # it applies only under the parent's first choice
    levels: int | None = None  # in a grid
    weight: float = 0.0
    shape: str = "bowl"
    centre: float = 0.5

    def value(self, place):
        if self.kind == "choice":
            return "abcd"[round(place * (self.size - 1))]
        if self.kind == "integer":
            return 1 + round(place * (self.size - 1))
        return 10 ** (5 * place - 6) if self.kind == "log" else 2.0 * place

    def place(self, value):
        if self.kind == "choice":
            return "abcd".index(value) / (self.size - 1)
        if self.kind == "integer":
            return (value - 1) / (self.size - 1)
        return (math.log10(value) + 6) / 5 if self.kind == "log" else value / 2

    def suggest(self, trial):
        if self.kind == "choice":
            return trial.suggest_categorical(self.name, list("abcd"[: self.size]))
        if self.kind == "integer":
            return trial.suggest_int(self.name, 1, self.size)
        return trial.suggest_float(self.name, self.value(0), self.value(1), log=self.kind == "log")

    def places(self):
        return np.linspace(0, 1, self.levels or (self.size if self.kind in ("choice", "integer") else 201))

    def effect(self, place):
        """0 at the optimum, with a standard deviation of 1 over the range."""
        curve = SHAPES["cone" if self.kind == "choice" else self.shape]
        return float(curve(place - self.centre) / curve(self.places() - self.centre).std())


@dataclass
class Planted:
    sampler: str
    settings: list[Setting]
    study: optuna.Study
    form: str
    noise: float

    @property
    def optima(self):
        """The best value of each setting that matters."""
        return {s.name: s.value(s.centre) for s in self.settings if s.weight}


def _settings(generator, sampler, trials):
    is_grid = sampler == "grid"
    count = int(generator.integers(3, 5 + (trials >= 150)) if is_grid else generator.integers(4, 11))
    settings = []
    for index in range(count):
        kind = str(generator.choice(["real", "log", "integer", "choice"], p=[0.35, 0.25, 0.2, 0.2]))
        size = int(generator.integers(2, 5) if kind == "choice" else generator.integers(6, 40))
        settings.append(Setting(f"s{index}", kind, size))
    if is_grid:
        numeric = [s for s in settings if s.kind != "choice"]
        for setting in settings:
            setting.size = min(setting.size, 3) if setting.kind == "choice" else 13
            setting.levels = setting.size if setting.kind == "choice" else 3
        for setting in numeric * 3:
            finer = {3: 4, 4: 5, 5: 7, 7: 7}[setting.levels]
            if math.prod(s.levels for s in settings) * finer / setting.levels <= trials:
                setting.levels = finer
    elif generator.random() < 0.35:
        settings[0].kind, settings[0].size = "choice", int(generator.integers(2, 4))
        settings[1].parent = "s0"
    return settings


def _plant(generator, settings):
    count = generator.integers(1, min(3, len(settings) - 1) + 1)
    for index in generator.choice(len(settings), count, replace=False):
        setting = settings[index]
        setting.weight, setting.shape = generator.uniform(0.5, 1), str(generator.choice(list(SHAPES)))
        setting.centre = (
            generator.uniform(0.1, 0.9) if generator.random() < 0.85 else float(generator.integers(2))
        )
        if setting.kind in ("choice", "integer"):
            setting.centre = round(setting.centre * (setting.size - 1)) / (setting.size - 1)
    if settings[1].parent and settings[1].weight:  # then its parent matters too, and its branch is the best
        settings[0].weight, settings[0].centre = generator.uniform(0.5, 1), 0


def make_study(seed, is_noise=False):
    generator = np.random.default_rng([seed, is_noise])
    sampler, trials = SAMPLERS[seed % 4], int(generator.choice(TRIALS))
    settings = _settings(generator, sampler, trials)
    if not is_noise:
        _plant(generator, settings)
    form, noise = str(generator.choice(FORMS)), float(generator.choice(NOISE))
    failing, diverging = generator.choice([0, 0, 0.05, 0.1]), generator.choice([0, 0, 0.03])
    drivers = [setting for setting in settings if setting.weight]
    spread = math.hypot(*(setting.weight for setting in drivers))

    def objective(trial):
        values = {}
        for setting in settings:
            if setting.parent is None or values[setting.parent] == "a":
                values[setting.name] = setting.suggest(trial)
        parts = [s.weight * (s.effect(s.place(values[s.name])) if s.name in values else 1.5) for s in drivers]
        if form == "product" and len(parts) > 1:
            parts.append(0.7 * parts[0] * parts[1])
        signal = sum(parts) / spread + noise * generator.normal() if drivers else generator.normal()
        if generator.random() < failing:
            return float("nan")
        if form == "accuracy":
            return 0.0 if generator.random() < diverging else round(0.5 + 0.45 * math.exp(-0.5 * signal), 4)
        if generator.random() < diverging:
            return 10 ** generator.uniform(3, 9)
        return 0.1 * math.exp(signal) if form == "exponential" else 0.2 + signal

    grid = {s.name: [s.value(float(place)) for place in s.places()] for s in settings}
    samplers = {
        "tpe": lambda: optuna.samplers.TPESampler(seed=seed),
        "random": lambda: optuna.samplers.RandomSampler(seed=seed),
        "grid": lambda: optuna.samplers.RandomSampler(seed=seed),
        "cma-es": lambda: optuna.samplers.CmaEsSampler(seed=seed, warn_independent_sampling=False),
    }
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        direction = "maximize" if form == "accuracy" else "minimize"
        study = optuna.create_study(direction=direction, sampler=samplers[sampler]())
        if sampler == "grid":  # in the order of nested loops, as people write them
            points = list(itertools.product(*grid.values()))[:300]
            for point in points:
                study.enqueue_trial(dict(zip(grid, point, strict=True)))
            trials = len(points)
        study.optimize(objective, n_trials=trials)
    return Planted(sampler, settings, study, form, noise)
