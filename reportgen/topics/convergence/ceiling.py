"""The best value that a measure can have, such as an accuracy of 1."""

import re

from reportgen.topics.topic import Inputs

_SHARES = {"acc", "accuracy", "auc", "auroc", "auprc", "precision", "recall", "r2", "iou", "miou", "dice"}
_ERRORS = {"mse", "rmse", "mae", "mape", "sse", "rss", "wer", "cer", "brier"}
# These words also name quantities that can pass that value, so only meeting it exactly tells.
_LOOSE_SHARES, _LOOSE_ERRORS = {"yield", "purity", "conversion"}, {"loss", "error", "err", "residual"}
_PLAIN = {
    "train", "training", "val", "valid", "validation", "dev", "test", "eval", "cv", "best", "final",
    "mean", "avg", "score", "roc", "macro", "micro", "weighted", "balanced", "top1", "top5", "pct",
    "percent", "rate", "metrics",
}  # fmt: skip


def perfect_cost(inputs: Inputs) -> float | None:
    """Only for a plain name: a log_mse or an accuracy_per_second has no such limit."""
    subject = inputs.subject
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", subject.fitness_name).casefold())
    measures = set(words) - _PLAIN
    if len(measures) != 1:
        return None
    best = subject.sign * float(inputs.summaries.best.best_cost[-1])
    if not subject.maximise:
        return (
            0.0 if (measures <= _ERRORS and best >= 0) or (measures <= _LOOSE_ERRORS and best == 0) else None
        )
    # Alone, f1 may be the first of several objectives.
    if measures <= _SHARES or (measures == {"f1"} and len(words) > 1):
        return -1.0 if best <= 1 else -100.0 if best <= 100 else None
    return -100.0 if measures <= _LOOSE_SHARES and best == 100 else None
