"""An Optuna study, explained as it is. It needs no recorder."""

import optuna
from planted import HIGH, LOW, NAMES, cost

import reportgen

optuna.logging.set_verbosity(optuna.logging.WARNING)
study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=1))
study.optimize(lambda trial: cost([trial.suggest_float(name, LOW, HIGH) for name in NAMES]), n_trials=120)
print(reportgen.explain(study, problem="planted", out="report"))
