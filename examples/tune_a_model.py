"""Tunes a support vector classifier with Optuna, and explains the study from its log alone.

Three settings do nothing: `degree` and `coef0` belong to other kernels, and `cache_size` affects only speed.
"""

import optuna
from sklearn.datasets import load_digits
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

import reportgen

images, digits = load_digits(return_X_y=True)


def accuracy(trial):
    model = SVC(
        kernel="rbf",
        C=trial.suggest_float("C", 1e-2, 1e3, log=True),
        gamma=trial.suggest_float("gamma", 1e-7, 1e-1, log=True),
        degree=trial.suggest_int("degree", 1, 6),
        coef0=trial.suggest_float("coef0", 0, 1),
        cache_size=trial.suggest_int("cache_size", 50, 500),
    )
    return cross_val_score(model, images[:600], digits[:600], cv=3).mean()


optuna.logging.set_verbosity(optuna.logging.WARNING)
study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=1))
study.optimize(accuracy, n_trials=60)
study.trials_dataframe().to_csv("svc.csv")

explanation = reportgen.explain("svc.csv", maximise=True, out="report")
print(explanation)
print(explanation.best())
