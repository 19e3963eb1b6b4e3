"""What the words in a column's name say: whether it is a result, and which way it is better."""

import re
from collections.abc import Collection

from reportgen.read import names

_HIGHER = names.words(
    "acc accuracy f1 auc auroc roc map recall precision r2 iou miou dice bleu rouge ndcg mcc kappa psnr ssim "
    "sharpe reward profit revenue utility efficiency yield throughput likelihood"
)
_LOWER = names.words(
    "loss logloss error err cost mse rmse rmsle mae mape nll perplexity ppl wer regret residual misfit chi2 "
    "makespan latency"
)
_LOOSELY_HIGHER = names.words("score return")  # many a score is minimised
_NEGATED = names.words("neg negative negated minus inverse")
_DATA = names.words("train training val valid validation test eval cv best final mean avg std")
_CENTRES = names.words("mean avg average median std stdev sd var")
_EXTREMES = names.words("min max best worst")
_FOLD = re.compile(r"(cv)?(fold|split)\d+((train|test|val)?(score|acc|accuracy|loss|error))?")
_TIMER = re.compile(r"(mean|std)?(train|training|test|predict|inference|score)(time|duration|seconds)s?")
_SWARM = re.compile(r"(v|vel|velocity|pbest|gbest|personalbest)x?(\d+|[xyz])")
_PLACE = re.compile(r"(x|pos|position|p)?(\d+|[xyz])")


def split(name: str) -> list[str]:
    """'valAccuracy_top1' gives val, accuracy and top1."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)
    return re.findall(r"[^\W_]+", spaced.casefold())


def direction_in(name: str) -> tuple[int, bool]:
    """1 if the name says that higher is better, -1 if lower, else 0; and whether it says so firmly."""
    words = split(name)
    for sign, stem in ((1, "maximi"), (-1, "minimi")):
        if any(word.startswith(stem) for word in words):
            return sign, True
    turned = -1 if _NEGATED.intersection(words) or re.match(r"1? ?- ?[a-zA-Z]", name) else 1
    bare = {*words, *(word.rstrip("0123456789") for word in words)}
    # A measure called f1 is told from the first of several objectives only by a word beside it.
    higher, lower = bool(_HIGHER & bare) and words != ["f1"], bool(_LOWER & bare)
    if higher or lower:
        return turned * (-1 if lower else 1), higher != lower
    is_loose = _LOOSELY_HIGHER & bare or words == ["f1"] or names.key(name) == "maxfitness"
    return (turned, False) if is_loose else (0, False)


def is_measure(name: str) -> bool:
    """As val_loss, test_f1 and accuracy are, but not loss_weight, and not a material's yield."""
    words = split(name)
    while len(words) > 1 and (words[-1] in _DATA or words[-1].isdecimal()):
        words.pop()
    measures = (_HIGHER | _LOWER | {"score"}) - {"yield", "efficiency", "cost", "precision", "kappa", "map"}
    is_qualified = bool(_DATA.intersection(split(name))) and bool(words) and words[-1] in _HIGHER | _LOWER
    return is_qualified or (bool(words) and words[-1] in measures and words not in (["f1"], ["r2"]))


def is_timer(name: str) -> bool:
    key = names.key(re.split(r"[./:]", name)[-1])
    return bool(_TIMER.fullmatch(key) or names.TIME.fullmatch(key))


def why_a_result(name: str, titles: Collection[str]) -> str | None:
    """For a column of numbers, among the table's other columns."""
    key = names.key(name)
    if is_timer(name):
        return "as a time"
    if _FOLD.fullmatch(key) or is_measure(name):
        return "as a result or a remark rather than a variable"
    stem, statistic = _statistic(name)
    siblings = {other for title in titles for own, other in [_statistic(title)] if own == stem and other}
    # A pair such as rate_min and rate_max, or init_mean and init_std, may well be settings.
    if statistic and siblings & _CENTRES and siblings & _EXTREMES:
        return "as a statistic of a population"
    if swarm := _SWARM.fullmatch(key):
        places = (_PLACE.fullmatch(names.key(title)) for title in titles)
        is_indexed = sum(bool(_SWARM.fullmatch(names.key(title))) for title in titles) > 1
        if is_indexed and any(place and place[2] == swarm[2] for place in places):
            return "as a swarm's velocity or memory"
    return None


def _statistic(name: str) -> tuple[tuple[str, ...], str | None]:
    words = split(name)
    for end in (-1, 0) if len(words) > 1 else ():
        if words[end] in _CENTRES | _EXTREMES:
            statistic = words.pop(end)
            return tuple(words), statistic
    return tuple(words), None
