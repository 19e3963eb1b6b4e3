"""What the words in a column's name say: whether it is a result, and which way it is better."""

import re
from collections.abc import Collection, Sequence

from reportgen.read import names

_HIGHER = names.words(
    "acc accuracy f1 auc auroc roc map recall precision r2 iou miou dice bleu rouge ndcg mcc kappa psnr ssim "
    "sharpe reward profit revenue utility efficiency yield throughput likelihood nse kge gflops tflops "
    "speedup fps silhouette sortino pnl calmar cagr npv roi winrate mflops qps hypervolume hv meteor chrf "
    "mrr auprc spearman pearson kendall selectivity purity yld"
)
_LOWER = names.words(
    "loss logloss error err cost mse rmse rmsle mae mape nll perplexity ppl wer regret residual misfit chi2 "
    "makespan latency sse rss nrmse smape cer aic aicc bic fid eer brier lpips "
    "igd tardiness edp lcoe rmspe"
)
_TIMINGS = names.words("runtime elapsed walltime")
_LOOSELY_HIGHER = names.words("score return performance")  # many a score is minimised
_LOOSELY_LOWER = names.words("gap distance emissions drag")
# Two words that mean something else together.
_COMPOUNDS = {
    ("win", "rate"): "winrate", ("success", "rate"): "winrate", ("stop", "loss"): "threshold",
    ("take", "profit"): "threshold", ("tour", "length"): "cost", ("route", "length"): "cost",
    ("path", "length"): "cost", ("total", "distance"): "cost", ("best", "distance"): "cost",
    ("std", "dev"): "std", ("error", "rate"): "error", ("profit", "factor"): "profit",
    ("exit", "code"): "status", ("return", "code"): "status", ("total", "return"): "profit",
    ("so", "far"): "fitness",
}  # fmt: skip
_NEGATED = names.words("neg negative negated minus inverse")
_DATA = names.words("train training val valid validation dev test eval cv best final mean avg std")
_HELD_OUT = names.words("val valid validation dev eval cv oof")
_SPREADS = names.words("std stdev stddev sd var variance sem se ci")
_UNITS = names.words("pct percent percentage ms s sec us ns macro micro weighted value ratio total average")
_PREFERRED = ["accuracy", "acc", "score", "auc", "f1", "rmse", "mse", "mae", "r2", "error", "loss"]
UNPREFERRED = len(_PREFERRED)
_SETTING_WORDS = names.words(
    "lr rate alpha beta gamma lambda eta depth size batch dropout layers units hidden dim epochs n num "
    "min max momentum decay temperature temp angle length width height radius thickness diameter "
    "period window threshold weight factor coef k c init target limit frac fraction"
)
_RESULT_WORDS = names.words(
    "stress strain deflection displacement mass volume drag lift cl cd memory mem params param flops macs "
    "time runtime duration elapsed total mean avg average std median count drawdown trades "
    "return returns pred predicted measured actual output out tp fp tn fn sensitivity specificity overshoot "
    "steps updates fitness objective score trained used seconds power thrust torque area energy emissions "
    "bandwidth cycles violation viol selected detected found pval diff"
)
_OVERALL = names.words("composite combined overall objective obj merit")
_OUTCOMES = names.words(
    "result outcome verdict success passed pass converged stable status message pareto dominated met"
)
_CENTRES = names.words("mean avg average median std stdev sd var")
_EXTREMES = names.words("min max best worst")
_FOLD = re.compile(r"(cv)?(fold|split)\d+((train|test|val)?(score|acc|accuracy|loss|error))?")
_TIMER = re.compile(r"(mean|std)?(train|training|test|predict|inference|score)(time|duration|seconds)s?")
_SWARM = re.compile(r"(v|vel|velocity|pbest|gbest|personalbest)x?(\d+|[xyz])")
_PLACE = re.compile(r"(x|pos|position|p)?(\d+|[xyz])")


def split(name: str) -> list[str]:
    """'valAccuracy_top1' gives val, accuracy and top1."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)
    words: list[str] = []
    for word in re.findall(r"[^\W_]+", spaced.casefold()):
        compound = words and _COMPOUNDS.get((words[-1], word))
        words[len(words) - bool(compound) :] = [compound or word]
    return words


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
    if is_timer(name) or _TIMINGS.intersection(words):
        return -turned, True
    is_loose = _LOOSELY_HIGHER & bare or words == ["f1"] or names.key(name) == "maxfitness"
    return (turned if is_loose else -turned if _LOOSELY_LOWER & bare else 0), False


def is_held_out(name: str) -> bool:
    return bool((_HELD_OUT | {"test"}).intersection(split(name)))


def is_summary(name: str) -> bool:
    """As best_score and cv_score are, which come from a library whose scores are maximised."""
    return bool((_DATA | {"average"}).intersection(split(name)))


def is_measure(name: str) -> bool:
    """As val_loss, test_f1 and accuracy are, but not loss_weight, and not a material's yield."""
    words = split(name)
    while len(words) > 1 and (words[-1] in _DATA or words[-1].isdecimal()):
        words.pop()
    measures = (_HIGHER | _LOWER | {"score"}) - {"yield", "efficiency", "cost", "precision", "kappa", "map"}
    is_qualified = bool(_DATA.intersection(split(name))) and bool(words) and words[-1] in _HIGHER | _LOWER
    return is_qualified or (bool(words) and words[-1] in measures and words not in (["f1"], ["r2"]))


def ends_in_a_goal(name: str) -> bool:
    """As yield, total_cost and latency_ms do. Such a column may still be a setting."""
    words = split(re.sub(r"\(.*\)|\[.*\]", "", name))
    while len(words) > 1 and (words[-1] in _DATA | _UNITS or words[-1].isdecimal()):
        words.pop()
    return bool(words) and words[-1] in _HIGHER | _LOWER | {"fitness"}


def sums_up(name: str) -> bool:
    """As composite and objective_score do."""
    return bool(_OVERALL.intersection(split(name))) and not is_aside(name)


def is_familiar(name: str) -> bool:
    """It is known for a measure, a count or a cost, so it is not the author's own figure of merit."""
    known = _RESULT_WORDS | _SETTING_WORDS | _DATA | _SPREADS | _OUTCOMES | _HIGHER | _LOWER | _LOOSELY_HIGHER
    known |= names.STEP | names.GENERATION
    words = split(name)
    return bool(known & {*words, *(word.rstrip("0123456789s") for word in words)}) or is_timer(name)


def is_spread(name: str) -> bool:
    return bool(_SPREADS.intersection(words := split(name))) and len(words) > 1


def is_outcome(name: str) -> bool:
    return bool(_OUTCOMES.intersection(split(name)))


def is_aside(name: str) -> bool:
    """A score on the training data or on one fold, or a spread: nobody chooses by those."""
    words = set(split(name))
    return bool(words & {"train", "training", "worst", "delta"} or _FOLD.match(names.key(name))) or is_spread(
        name
    )


def is_one_sided(name: str) -> bool:
    """Precision and recall are each only half of what a classifier is chosen by."""
    return bool({"precision", "recall", "sensitivity", "specificity"}.intersection(split(name)))


def standing(name: str) -> tuple[int, int]:
    """Sorts scores by how often people choose by them: on validation data first, then accuracy first."""
    words = split(name)
    data = 0 if _HELD_OUT.intersection(words) else 1 if "test" in words else 2
    return data, min((_PREFERRED.index(word) for word in words if word in _PREFERRED), default=UNPREFERRED)


def best_of_statistics(titles: Sequence[str]) -> list[str]:
    """Among a population's statistics, as cost_min and cost_mean are, the first measure's best."""
    found = [(title, *_statistic(title)) for title in titles]
    for _, stem, _ in found:
        own = {statistic: title for title, other, statistic in found if other == stem and statistic}
        way = direction_in(" ".join(stem))[0]
        if own.keys() & _CENTRES and (way or "best" in own or names.key("".join(stem)) in names.FITNESS[0]):
            wanted = ["best"] if "best" in own else {1: ["max"], -1: ["min"], 0: ["min", "max"]}[way]
            if best := [own[statistic] for statistic in wanted if statistic in own]:
                return best
    return []


def centre_beside(best: str, titles: Sequence[str]) -> str | None:
    """For best_fitness, the column mean_fitness."""
    stem, statistic = _statistic(best)
    centres = (title for title in titles if _statistic(title)[1] in _CENTRES - _SPREADS)
    alike = (title for title in centres if _statistic(title)[0] == stem)
    return next(alike, None) if statistic == "best" else None


def is_one_of_many(name: str, titles: Collection[str]) -> bool:
    """As w3 is, beside w1 and w2."""
    stem = re.sub(r"\d+", "", name)
    is_bare = stem != name and not (_RESULT_WORDS | _HIGHER | _LOWER | _DATA).intersection(split(stem))
    return is_bare and sum(re.sub(r"\d+", "", title) == stem for title in titles) > 2


def leaning(name: str, fitness: str, settings: Sequence[str]) -> float:
    """How much the name says that a column is a result, or below 0 a setting, on the scale of `measured`."""
    words = split(name)
    if names.NUMBERED.fullmatch(names.key(name)):
        return -6
    if is_measure(name) or (is_spread(name) and _statistic(name)[0] == _statistic(fitness)[0]):
        return 4
    if is_spread(name) or is_outcome(name):
        return 1.5
    stem = re.sub(r"\d+", "", name)
    if stem != name and any(re.sub(r"\d+", "", other) == stem for other in settings):
        return -3  # as w3 beside w1 and w2
    is_result = bool((_RESULT_WORDS | _HIGHER | _LOWER).intersection(words))
    splits = _HELD_OUT | {"train", "test"}
    is_akin = len(words) > 1 and bool(splits & {words[0], words[-1]} and splits & {*split(fitness)})
    is_akin &= not _SETTING_WORDS.intersection(words)
    is_akin |= len(words) > 1 and (words[-1] in _RESULT_WORDS or words[0] in ("mean", "avg", "total"))
    is_akin |= {*split(fitness)} < {*words} or words == split(fitness)[:-1]
    is_akin |= len(words) > 1 and words[:-1] == split(fitness)[:-1] != ["best"]
    return 1.5 * (is_result + is_akin + ends_in_a_goal(name) - bool(_SETTING_WORDS.intersection(words)))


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
