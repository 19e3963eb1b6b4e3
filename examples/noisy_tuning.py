"""Tunes a decision tree, and checks the accuracy that reportgen promises by refitting on fresh splits.

The best of many cross-validated scores is partly luck, so scikit-learn's `best_score_` promises too much.
"""

from scipy.stats import randint, uniform
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import (
    RandomizedSearchCV,
    RepeatedStratifiedKFold,
    StratifiedKFold,
    cross_val_score,
)
from sklearn.tree import DecisionTreeClassifier

import reportgen

SPACE = {"max_depth": randint(2, 12), "min_samples_leaf": randint(1, 20), "max_features": uniform(0.1, 0.9)}
features, labels = load_breast_cancer(return_X_y=True)


def tune(seed):
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    tree = DecisionTreeClassifier(random_state=seed)
    return RandomizedSearchCV(tree, SPACE, n_iter=60, cv=folds, random_state=seed).fit(features, labels)


def refitted(settings, seed):
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=10, random_state=1000 + seed)
    tree = DecisionTreeClassifier(**settings, random_state=1000 + seed)
    return cross_val_score(tree, features, labels, cv=folds).mean()


if __name__ == "__main__":
    search = tune(seed=0)
    explanation = reportgen.explain(search)
    print(explanation)
    (promise,) = explanation.sql("SELECT expected, low, high FROM candidates WHERE recommended").to_pylist()
    print(f"Best seen: {search.best_score_:.4f}")
    print("Promised: {expected:.4f}, from {low:.4f} to {high:.4f}".format(**promise))
    print(f"Refitted: {refitted(explanation.best(), seed=0):.4f}")
