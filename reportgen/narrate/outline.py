"""Every kind of page: the sentences that may make its answer, its chart, and its sections, each in order.

Topics supply findings and know nothing of their place. In a condition, `f` is the finding and `p` the page.
"""

from dataclasses import replace
from typing import Any

from reportgen.narrate.layout import FirstOf, Line, Outline, Say, Section
from reportgen.numerics.resampling import MIN_RUNS
from reportgen.topics.advice import changes, next_search
from reportgen.topics.advice.changes.findings import Advice, Suggestions
from reportgen.topics.advice.next_search.findings import Edges, NextSpace
from reportgen.topics.attribution import credit, front_credit, importance, parts
from reportgen.topics.attribution.credit.findings import CreditFinding
from reportgen.topics.attribution.front_credit.compute import ViewCredit
from reportgen.topics.attribution.importance.findings import (
    GoodRanges,
    ImportanceFinding,
    LikelyResults,
    Together,
)
from reportgen.topics.attribution.parts.findings import Account
from reportgen.topics.comparison import attainment, ranking, runtimes, searches, settings, spaces
from reportgen.topics.comparison.ranking.findings import Ranking
from reportgen.topics.comparison.searches.losses import Loss
from reportgen.topics.comparison.spaces.compute import SpaceChange
from reportgen.topics.convergence import diagnosis, endgame, forecast, progress, pruning, trials
from reportgen.topics.convergence.diagnosis.findings import DiagnosisFinding
from reportgen.topics.convergence.forecast.findings import Forecast
from reportgen.topics.convergence.progress.course import Course
from reportgen.topics.convergence.progress.findings import Outcome
from reportgen.topics.convergence.pruning.findings import PrunerCheck
from reportgen.topics.convergence.trials.findings import Best
from reportgen.topics.fronts import front, rules
from reportgen.topics.fronts.front.findings import FrontFinding, FrontProgress, Jump, Knee
from reportgen.topics.fronts.rules.drivers import Drivers, Trend
from reportgen.topics.fronts.rules.findings import Roles
from reportgen.topics.fronts.rules.statements import Stretch
from reportgen.topics.permutations import links
from reportgen.topics.permutations.links.findings import Backbone, BestOrder
from reportgen.topics.solution import (
    candidates,
    endings,
    landscape,
    limits,
    robustness,
    shortlist,
    trade_offs,
)
from reportgen.topics.solution.candidates.calls import Race
from reportgen.topics.solution.candidates.findings import Baseline, Duplicates, Recommended, Ties
from reportgen.topics.solution.endings.findings import EndingFinding
from reportgen.topics.solution.endings.members import Members
from reportgen.topics.solution.limits.findings import LimitsFinding
from reportgen.topics.solution.robustness.findings import AsBuilt
from reportgen.topics.solution.trade_offs.findings import TradeOffFinding
from reportgen.topics.trajectory import learning, path, windows
from reportgen.topics.trajectory.windows.findings import PathFinding


def _is(*kinds: str) -> Any:
    return lambda f, p: f.kind in kinds


def _whole_run(*kinds: str) -> Any:
    return lambda f, p: (f.from_threshold, f.threshold) == (0, 1) and f.kind in kinds


def _first_window(*kinds: str) -> Any:
    return lambda f, p: not f.from_threshold and f.kind in kinds


def _has_path(page: Any) -> bool:
    return bool(page.in_full or (page.is_search and page.sampling.has_path))


def _is_search(page: Any) -> bool:
    return bool(page.is_search)


def _has_front(page: Any) -> bool:
    return any(f.kind == "front" for f in page.of_type(FrontFinding))


def _is_done(page: Any) -> bool:
    return bool(page.stops_for("solved", "perfect", "target", "converged", "agreed"))


def _is_refuted(found: DiagnosisFinding, page: Any) -> bool:
    """The runs seemed to have converged, but a local search did better."""
    return found.kind == "finished" and any(f.reason == "local_search" for f in page.of_type(Forecast))


def _may_narrow(page: Any) -> bool:
    return not any(f.kind == "stop" or f.reason == "few" for f in page.of_type(Forecast))


# Sentences that several kinds of page share.

_NOTHING_FOUND = (Say("all_failed", Outcome, _is("failed")), Say("none_feasible", Outcome, _is("infeasible")))
_NOTHING_TO_EXPLAIN = (
    Say("all_failed", Outcome, _is("failed")),
    Say("broken_limits", LimitsFinding, lambda f, p: f.kind == "infeasible" and f.named),
    Say("none_feasible", Outcome, _is("infeasible")),
)
_NOTHING_SURE = (Say("nothing_found", Outcome, _is("failed", "infeasible")),)
_MEND_FIRST = (
    *_NOTHING_FOUND,
    Say("mend_objective", CreditFinding, lambda f, p: f.reason == "mismatch"),
    Say(
        "average",
        CreditFinding,
        lambda f, p: (
            _whole_run("unclear")(f, p) and f.reason == "noise" and (p.is_search or not p.first(Race))
        ),
    ),
    Say("average", Race, _is("infeasible")),
    Say("verdict", Forecast, lambda f, p: f.reason == "plateau"),
    Say("vary", ImportanceFinding, lambda f, p: f.solutions == 1),
    Say("check_objective", ImportanceFinding, lambda f, p: f.kind == "equal" and not p.is_benchmark),
    Say("ignore_results", LikelyResults),
)
_NO_GAIN = Say("no_gain", Outcome, _is("no_gain"))
_NO_VARIETY = (
    Say("too_few", ImportanceFinding, lambda f, p: f.solutions == 1),
    Say("all_equal", ImportanceFinding, _is("equal")),
)
_UNKNOWN = Say("unknown")

_ACTIVE_LIMITS = Say("active_limits", LimitsFinding, lambda f, p: f.kind != "infeasible" and f.active)
_ACTIVE_CONSTRAINTS = replace(
    _ACTIVE_LIMITS, when=lambda f, p: f.is_constrained and _ACTIVE_LIMITS.when(f, p)
)
_PRICE = Say("price", LimitsFinding, lambda f, p: f.has_saving and f.named[0].kind == "constraint")
_TRADE_OFF = Say("trade_off", TradeOffFinding, _is("confirmed"))
_CREDIT = (
    Say("blocks", Account, lambda f, p: f.kind == "groups" and f.blocks and not f.ignores_constraints),
    Say("drivers", CreditFinding, lambda f, p: _whole_run("few")(f, p) and not f.ignores_constraints),
    Say("directions", Account, lambda f, p: f.kind == "directions" and not f.ignores_constraints),
    Say("groups", Account, lambda f, p: f.is_joint and f.kind == "groups"),
    Say("scale", Account, lambda f, p: f.is_joint and f.kind in ("no_slope", "bowl", "slope")),
    Say("joint", CreditFinding, _whole_run("joint")),
    Say(
        "largest_credit",
        CreditFinding,
        lambda f, p: _whole_run("spread")(f, p) and f.contributors and f.has_plain_shares,
    ),
    Say("shared", CreditFinding, lambda f, p: _whole_run("spread")(f, p) and not f.ignores_constraints),
)
_IMPORTANCE = (
    Say("mattered", ImportanceFinding, lambda f, p: f.kind == "ranked" and f.leaders <= 4),
    Say("many_mattered", ImportanceFinding, lambda f, p: f.variables),
    Say("none_stands_out", ImportanceFinding, _is("spread", "noise")),
    Say("all_equal", ImportanceFinding, _is("equal")),
    Say("too_few", ImportanceFinding),
)

_DOUBTS = (
    *_NOTHING_SURE,
    Say("within_contexts", when=lambda f, p: p.contexts),
    Say("mismatch", CreditFinding, lambda f, p: f.reason == "mismatch"),
    Say(
        "noisy",
        CreditFinding,
        lambda f, p: _whole_run("unclear")(f, p) and f.reason == "noise" and not p.first(Race),
    ),
    Say("fluke", Recommended, lambda f, p: f.kind == "steadier"),
    Say("outlier", Best, lambda f, p: f.is_outlier and not p.is_benchmark and not p.goes_by_designs),
    Say(
        "local_search_better",
        LimitsFinding,
        lambda f, p: f.kind == "unconverged" and not (p.is_benchmark or p.stops_for("solved", "perfect")),
    ),
)
_RACE = Say("race", Race)
_STATES = Say(
    "states", DiagnosisFinding, lambda f, p: p.is_search and f.tells(f.groups[0]) and not _is_refuted(f, p)
)
_KNOWN_STATES = replace(_STATES, when=lambda f, p: _STATES.when(f, p) and f.kind != "unknown")
_AGREEMENT = (
    Say("one_run", when=lambda f, p: p.pair["runs"] == 1),
    Say("lone_best", DiagnosisFinding, lambda f, p: p.runs_near_best == 1),
    Say("agreement", DiagnosisFinding),
    Say("several_runs"),
)

_TESTED_ADVICE = (Say("tested_change", Advice, _is("helps")), Say("stop_earlier", Advice, _is("saves")))
_KEEP_SETTINGS = Say("nothing_helped", Advice, lambda f, p: f.tested)
# Once a log of trials is solved, nothing is left to search for.
_FINAL_VERDICT = Say("verdict", Forecast, lambda f, p: f.is_solved and p.pair["by_trial"])
_VERDICT = (_FINAL_VERDICT, Say("verdict", Forecast, leads=True))
_AFTER_CONVERGENCE = (
    Say(
        "enough",
        DiagnosisFinding,
        lambda f, p: (
            _is_done(p)
            and f.wastes_much
            and f.enough
            and not f.by_trial
            and p.pair["coverage"] != "improvements"
        ),
    ),
    Say("use_solution", when=lambda f, p: _is_done(p)),
    Say(
        "keep_best_run",
        DiagnosisFinding,
        lambda f, p: f.kind == "finished" and f.runs > 1 and p.verdict == "stop",
    ),
)
_UNTESTED_CHANGE = Say("untested_change", Suggestions, lambda f, p: f.changes[0].move != "longer")
_FROM_DIAGNOSIS = (
    _KEEP_SETTINGS,
    *_VERDICT,
    *_AFTER_CONVERGENCE,
    _UNTESTED_CHANGE,
    Say("test_changes", when=lambda f, p: p.pair["engine"] != "recorded"),
    Say("larger_allowance", DiagnosisFinding, lambda f, p: f.kind == "unknown" and f.was_checked),
    Say("give_objective", DiagnosisFinding, _is("unknown")),
    Say("record_others", DiagnosisFinding, lambda f, p: f.kind != "improving"),
    Say("more_runs", when=lambda f, p: not p.verdict),
)
_NEXT_FOR_RUNS: FirstOf = (*_MEND_FIRST, *_TESTED_ADVICE, *_FROM_DIAGNOSIS)
_REPEAT = Say("repeat_leaders", Ties, lambda f, p: f.repeat and f.others and p.pair["by_trial"])
_NEXT_SPACE = (
    Say("beyond_edges", Edges, lambda f, p: not _is_done(p)),
    _REPEAT,
    Say("settled", Ties, lambda f, p: f.lead and p.verdict != "continue"),
    Say("more_trials", ImportanceFinding, lambda f, p: not f.variables and p.verdict in (None, "unknown")),
    Say(
        "search_within",
        NextSpace,
        lambda f, p: f.narrowed and (p.is_confirmed or p.verdict == "continue") and _may_narrow(p),
    ),
    Say("narrow", NextSpace, lambda f, p: f.kind == "narrower" and _may_narrow(p)),
    Say("use_best", when=lambda f, p: p.is_confirmed and p.verdict != "continue"),
    Say("repeat_best", when=lambda f, p: p.verdict != "continue"),
)
_SPLIT = Say("split", EndingFinding, lambda f, p: p.split(f))

WITHOUT_A_SOLUTION = (limits.TOPIC, changes.TOPIC)  # the topics that have sections where none was feasible
_CONVERGENCE = (Section(progress.TOPIC, "chart"),)
_DIAGNOSIS = Section(diagnosis.TOPIC, when=_is_search)
_FORECAST = Section(forecast.TOPIC)
_ADVICE = Section(
    changes.TOPIC,
    when=lambda p: (
        p.is_search
        and (p.first(Advice) or not p.stops_for("plateau", "solved", "perfect", "target", "agreed"))
    ),
)
_PROJECTION = Section(path.TOPIC, "detail", _has_path, fold="The search path, projected")
_LEARNING = Section(learning.TOPIC, "detail", _has_path, fold="How the population learned")
_WINDOW_FIGURES = Section(windows.TOPIC, "detail", _has_path, fold="The windows in figures")
_CHOOSE = Section(shortlist.TOPIC)
_CHOOSE_FOLDED = Section(shortlist.TOPIC, "designs", fold="Choose a design by its other results")
_FINAL_VALUES = Section(endings.TOPIC, "detail", fold="Each variable's final value")

# A pair on one of the papers' benchmarks.
PAPER = Outline(
    headline=[
        (
            Say("drove", PathFinding, _first_window("drove")),
            Say(
                "shaped",
                PathFinding,
                lambda f, p: _first_window("shaped", "unchecked")(f, p) and f.is_headline,
            ),
            Say("no_leader", PathFinding, _first_window("disagree", "tied", "still", "shaped", "unchecked")),
        )
    ],
    result=[
        (
            *_NOTHING_FOUND,
            Say("solved", Outcome, lambda f, p: 2 * p.solved >= f.runs),
            Say("median_gap", Outcome, lambda f, p: p.notation.shows_gap),
            Say("median_and_optimum", Outcome),
        ),
        (Say("rank", when=lambda f, p: p.standing),),
    ],
    why=[
        (
            *_NOTHING_TO_EXPLAIN,
            Say(
                "path_check", PathFinding, lambda f, p: not f.from_threshold and f.is_headline and f.recovered
            ),
            _NO_GAIN,
            *_CREDIT,
            _UNKNOWN,
        ),
        _CREDIT,
    ],
    sure=[
        (*_DOUBTS, _STATES, *_AGREEMENT),
        (),  # what follows waits until the other lines have their second sentences
        (Say("instance", when=lambda f, p: p.notation.shows_gap and p.names_variables),),
    ],
    next=[_NEXT_FOR_RUNS],
    chart=_CONVERGENCE,
    sections=[
        Section(credit.TOPIC),
        Section(parts.TOPIC),
        Section(windows.TOPIC, when=_has_path),
        Section(endgame.TOPIC, when=_has_path),
        Section(learning.TOPIC, when=lambda p: p.notation.is_bits),
        _DIAGNOSIS,
        Section(endings.TOPIC),
        _ADVICE,
    ],
    detail=[
        _WINDOW_FIGURES,
        _FINAL_VALUES,
        Section(limits.TOPIC, "detail", fold="Active bounds"),
        Section(trade_offs.TOPIC, "detail", fold="What can be traded"),
        _PROJECTION,
        _LEARNING,
    ],
)

# Beside a winner's fresh calls, the runs' lucky records would mislead.
_MEDIAN_RUN = Say("median_run", Outcome, lambda f, p: f.runs > 1 and not p.first(Race))
_BEST_SOLUTION = (
    *_NOTHING_FOUND,
    Say("race_winner", Race),
    Say("best_design", Recommended, _is("design")),
    Say("steadier", Recommended, _is("steadier")),
    Say("best_and_expected", Recommended),
    Say("best_trial", Best, _is("trial")),
    Say("best_solution", Best),
    Say("only_run", Outcome, lambda f, p: f.runs == 1),  # a folder of format 1 holds no finding on the best
    Say("median_run", Outcome),
    _UNKNOWN,
)
_WHY_BY_CREDIT: Line = [
    (*_NOTHING_TO_EXPLAIN, _ACTIVE_CONSTRAINTS, *_NO_VARIETY, _NO_GAIN, *_CREDIT, *_IMPORTANCE, _UNKNOWN),
    (_PRICE, _TRADE_OFF, _ACTIVE_LIMITS),
]

# Many runs on a user's problem.
STUDY = Outline(
    result=[_BEST_SOLUTION, (_SPLIT, _MEDIAN_RUN)],
    why=_WHY_BY_CREDIT,
    sure=[(*_DOUBTS, _RACE, *_AGREEMENT), (_RACE,), (_STATES,)],
    next=[_NEXT_FOR_RUNS],
    chart=_CONVERGENCE,
    sections=[
        Section(candidates.TOPIC),
        Section(limits.TOPIC),
        Section(credit.TOPIC, when=lambda p: p.has_credit),
        Section(importance.TOPIC, when=lambda p: not p.has_credit),
        Section(parts.TOPIC),
        Section(trade_offs.TOPIC),
        _DIAGNOSIS,
        Section(endings.TOPIC),
        _ADVICE,
    ],
    detail=[
        _FINAL_VALUES,
        Section(windows.TOPIC, "story", _has_path, fold="Window by window"),
        _WINDOW_FIGURES,
        Section(endgame.TOPIC, "detail", _has_path, fold="The last powers of ten"),
        _PROJECTION,
        _LEARNING,
        _CHOOSE_FOLDED,
    ],
)

_MODEL = (
    Say("share_interval", ImportanceFinding, lambda f, p: p.states_interval(f)),
    Say(
        "model_fit", ImportanceFinding, lambda f, p: f.variables and f.fit is not None and f.method == "model"
    ),
    Say("by_objective", ImportanceFinding, lambda f, p: f.variables and f.method == "objective"),
    Say("few_solutions", ImportanceFinding),
    _UNKNOWN,
)
_TIED = Say("tied", Ties, _is("noise"))
_PRUNER = Say("pruner", PrunerCheck, lambda f, p: f.is_doubt)
_BASELINE = Say("baseline", Baseline)
_DUPLICATES = Say("duplicates", Duplicates, lambda f, p: f.are_many)
_RIVALS = (
    Say("cheapest", Ties, lambda f, p: f.cheapest),
    Say("fluke", Recommended, lambda f, p: f.fluke),
    Say("shared_by_ties", Ties, lambda f, p: f.traits and f.kind == "noise"),
)
_CANDIDATES = Section(candidates.TOPIC)
_BY_DESIGNS = Section(candidates.TOPIC, "chart", lambda p: p.goes_by_designs)

# A table with no order of time: a grid, a random search or a planned experiment.
DESIGN = Outline(
    result=[
        _BEST_SOLUTION,
        (
            Say("ties", Best, lambda f, p: f.ties and f.kind == "trial" and not p.recommended),
            _SPLIT,
            Say(
                "typical",
                Best,
                lambda f, p: (
                    f.kind == "trial"
                    and f.typical is not None
                    and f.among > 2
                    and not (p.contexts or p.recommended)
                ),
            ),
            _MEDIAN_RUN,
            Say(
                "from_start", Outcome, lambda f, p: f.kind == "gained" and _has_path(p) and not p.first(Race)
            ),
        ),
    ],
    why=[
        (*_NOTHING_TO_EXPLAIN, *_IMPORTANCE, _UNKNOWN),
        (_ACTIVE_CONSTRAINTS, Say("good_ranges", GoodRanges, once=True)),
        (
            _PRICE,
            _TRADE_OFF,
            Say("runners_up", ImportanceFinding, lambda f, p: f.kind == "ranked" and f.runners_up),
        ),
        (Say("together", Together),),
    ],
    sure=[
        (*_DOUBTS, _PRUNER, _BASELINE, _RACE, _TIED, _DUPLICATES, *_MODEL),
        (_PRUNER,),
        (_BASELINE,),
        (_RACE,),
        (_TIED, _DUPLICATES),
        *((say,) for say in _RIVALS),
    ],
    next=[(*_MEND_FIRST, *_VERDICT, *_NEXT_SPACE), (_REPEAT,)],
    chart=[_BY_DESIGNS, Section(importance.TOPIC, "chart"), Section(trials.TOPIC, "chart")],
    sections=[
        _CHOOSE,
        Section(importance.TOPIC),
        _CANDIDATES,
        Section(pruning.TOPIC),
        Section(limits.TOPIC),
        Section(trade_offs.TOPIC),
        Section(trials.TOPIC),
        Section(trials.TOPIC, "chart"),
        _FORECAST,
        Section(next_search.TOPIC),
    ],
    detail=[Section(endings.TOPIC, "detail", lambda p: p.pair["extra_evaluations"], fold=_FINAL_VALUES.fold)],
)

# Where `charts()` finds those that a pair's own page leaves out.
EVERY_CHART = replace(PAPER, detail=[*PAPER.detail, Section(importance.TOPIC)])

# One search, or a few.
LOG = replace(
    DESIGN,
    sure=[
        (*_DOUBTS, _PRUNER, _BASELINE, _RACE, _TIED, _KNOWN_STATES, _DUPLICATES, *_MODEL),
        *DESIGN.sure[1:],
        (_KNOWN_STATES,),
        _MODEL[:3],
    ],
    next=[
        (
            *_MEND_FIRST,
            *_TESTED_ADVICE,
            _KEEP_SETTINGS,
            *_VERDICT,
            _NEXT_SPACE[0],
            *_AFTER_CONVERGENCE,
            replace(
                _UNTESTED_CHANGE, when=lambda f, p: _UNTESTED_CHANGE.when(f, p) and not p.pair["by_trial"]
            ),
            *_NEXT_SPACE[1:],
        ),
        (_REPEAT,),
    ],
    chart=[_BY_DESIGNS, Section(trials.TOPIC, "chart", lambda p: p.pair["by_trial"]), *_CONVERGENCE],
    sections=[
        *DESIGN.sections[1:-3],
        _CHOOSE,
        Section(trials.TOPIC, "shifts"),
        _DIAGNOSIS,
        *DESIGN.sections[-2:],
        _ADVICE,
    ],
    detail=[
        Section(
            endings.TOPIC, "detail", lambda p: p.pair["extra_evaluations"] or _has_path(p), _FINAL_VALUES.fold
        ),
        Section(parts.TOPIC, "detail", fold="The gain by its parts"),
        *STUDY.detail[1:-1],
    ],
)

_ONLY_THE_END = Say("only_the_end", when=lambda f, p: p.pair["data"] == "final_set")

# A last population.
FINAL_SET = Outline(
    result=[(*_NOTHING_FOUND, Say("members", Members), _UNKNOWN)],
    why=[
        (
            *_NOTHING_TO_EXPLAIN,
            Say("members_share", Members, lambda f, p: f.shared),
            Say("members_differ", Members),
            _UNKNOWN,
        ),
        (Say("moves_result", ImportanceFinding, lambda f, p: f.variables),),
    ],
    sure=[(*_DOUBTS, _ONLY_THE_END)],
    next=[(*_MEND_FIRST, Say("log_the_search"))],
    chart=[Section(trials.TOPIC, "chart")],
    sections=[_CHOOSE, Section(endings.TOPIC, "shared"), Section(trials.TOPIC), Section(limits.TOPIC)],
)

# Fitness over time, with no settings.
_NO_SETTINGS = Say("no_settings", when=lambda f, p: p.shape == "curve")
CURVE = Outline(
    result=[
        (*_NOTHING_FOUND, Say("curve_ends", Outcome, _is("gained")), Say("flat_curve", Outcome), _UNKNOWN),
        (Say("most_gain", Course, lambda f, p: f.most_by),),
        (Say("best_run", Course, lambda f, p: p.pair["runs"] > 1),),
        (Say("rank", when=lambda f, p: p.standing and p.standing["level"] == 1),),
    ],
    why=[(_NO_SETTINGS,)],
    sure=[
        (*_NOTHING_SURE, Say("short_curve", Course, _is("too_short")), Say("course", Course), _UNKNOWN),
        (Say("short_runs", Course, lambda f, p: f.short and f.runs), _AGREEMENT[0]),
    ],
    next=[
        (*_NOTHING_FOUND, *_VERDICT, Say("log_settings")),
    ],
    chart=_CONVERGENCE,
    sections=(),
)

# A score for each run, and nothing else.
_ONLY_RESULTS = Say("only_results", when=lambda f, p: p.has_only_results)
FINAL_RESULTS = Outline(
    result=[
        (*_NOTHING_FOUND, Say("final_results", Outcome), _UNKNOWN),
        (Say("rank", when=lambda f, p: p.standing and p.pair["runs"] >= MIN_RUNS),),
    ],
    why=[(_ONLY_RESULTS,)],
    sure=[(Say("one_value", when=lambda f, p: p.pair["runs"] == 1), Say("several_runs"))],
    next=[(Say("see_rivals", when=lambda f, p: p.standing), Say("add_rivals"))],
    chart=(),
    sections=(),
)

# Where it is not known which way is better, only what holds either way.
UNDIRECTED = Outline(
    result=[
        (
            *_NOTHING_FOUND,
            Say("final_results", Outcome, lambda f, p: p.has_only_results),
            Say("both_ends", when=lambda f, p: p.ends),
            _UNKNOWN,
        )
    ],
    why=[
        (
            *_NOTHING_TO_EXPLAIN,
            _ONLY_RESULTS,
            _NO_SETTINGS,
            Say("moves_result", ImportanceFinding, lambda f, p: f.variables),
            *_NO_VARIETY,
            Say("none_stands_out", ImportanceFinding, _is("spread", "noise")),
            _UNKNOWN,
        )
    ],
    sure=[(*_NOTHING_SURE, Say("no_direction"))],
    next=[(*_NOTHING_FOUND, Say("state_direction"))],
    chart=[Section(progress.TOPIC, "scatter", lambda p: not p.has_only_results)],
    sections=[Section(progress.TOPIC, "both_ends", lambda p: p.shape == "plain"), _CHOOSE],
)

_WHAT_DRIVES = (
    Say("objective_drivers", Drivers, _is("design")),
    Say("trend", Trend),
    Say("objective_drivers", Drivers, _is("front")),
    Say("correlated", Drivers, _is("correlated")),
    Say("trading", Roles, lambda f, p: f.variables),
    Say("objective_drivers", Drivers, _is("search")),
)
FRONT = Outline(
    result=[
        (
            *_NOTHING_FOUND,
            Say("one_point", FrontFinding, _is("point")),
            Say("front_of_two", FrontFinding, lambda f, p: len(f.best) == 2),
            Say("front_of_many", FrontFinding),
            _UNKNOWN,
        ),
    ],
    why=[
        (
            *_NOTHING_TO_EXPLAIN,
            Say("front_drivers", ViewCredit, lambda f, p: f.is_point and f.kind == "few" and p.is_search),
            Say("no_conflict", FrontFinding, _is("point")),
            Say("jump", Jump, lambda f, p: f.is_major),
            *_WHAT_DRIVES,
            Say("rules", Stretch, _is("whole")),
            Say("small_front", Roles, _is("too_few")),
            Say("no_roles"),
        ),
        (
            Say("more_jumps", when=lambda f, p: sum(jump.kind == "gap" for jump in p.of_type(Jump)) > 1),
            *_WHAT_DRIVES,
        ),
        _WHAT_DRIVES,
        (Say("rules", Stretch, _is("whole")),),
    ],
    sure=[
        (
            *_NOTHING_SURE,
            Say("noisy_front", FrontFinding, lambda f, p: f.noise),
            _ONLY_THE_END,
            Say("front_progress", FrontProgress, lambda f, p: p.is_search),
            Say("only_those_tried"),
        ),
        (Say("roles_observed", Roles, lambda f, p: f.kind == "observed" and f.variables),),
    ],
    next=[
        (
            *_NOTHING_FOUND,
            Say("use_point", FrontFinding, _is("point")),
            Say("choose"),
        ),
        (Say("repeat_choice", FrontFinding, lambda f, p: f.is_uncertain),),
        (Say("knee", Knee),),
        (Say("longer_front", FrontProgress, lambda f, p: f.kind == "moving" and p.is_search),),
    ],
    chart=[Section(shortlist.TOPIC, "front", _has_front), Section(front.TOPIC, "chart")],
    sections=[
        Section(front.TOPIC),
        Section(front.TOPIC, "jumps"),
        Section(rules.TOPIC, "drivers"),
        Section(rules.TOPIC),
        Section(front_credit.TOPIC, when=_is_search),
        Section(front.TOPIC, "progress", _is_search),
    ],
    detail=[_PROJECTION],
)

UNDIRECTED_FRONT = replace(
    FRONT,
    result=[(*_NOTHING_FOUND, Say("front_if", FrontFinding), _UNKNOWN)],
    why=[[say for say in FRONT.why[0] if say.about is not ViewCredit]],
    sure=[(*_NOTHING_SURE, Say("directions_assumed"))],
    next=[(*_NOTHING_FOUND, Say("state_directions"))],
    sections=[Section(front.TOPIC, "jumps"), Section(rules.TOPIC, "drivers"), Section(rules.TOPIC)],
    detail=(),
)

# Several objectives that rank the trials alike.
AGREEING = replace(
    DESIGN,
    result=[(Say("agreeing", Best),)],
    sections=[section for section in DESIGN.sections if section.source in (importance.TOPIC, trials.TOPIC)],
    detail=(),
)

PERMUTATION = Outline(
    result=[(*_NOTHING_FOUND, Say("best_order", BestOrder), _UNKNOWN), STUDY.result[1]],
    why=[
        (
            *_NOTHING_TO_EXPLAIN,
            Say("backbone", Backbone, lambda f, p: f.size),
            Say("no_backbone", Backbone),
            _UNKNOWN,
        ),
        (Say("dearest_link", Backbone, lambda f, p: f.dearest),),
    ],
    sure=[
        (
            *_DOUBTS,
            Say("proven_best", BestOrder, lambda f, p: f.is_optimal),
            Say("better_order", BestOrder, lambda f, p: f.better is not None),
            *_AGREEMENT,
        ),
        (_STATES,),
    ],
    next=[
        (
            *_MEND_FIRST,
            Say("use_better_order", BestOrder, lambda f, p: f.better is not None),
            Say("verdict", Forecast, lambda f, p: f.is_solved),
            Say("search_instead", when=lambda f, p: not p.is_search),
            *_NEXT_FOR_RUNS,
        )
    ],
    chart=[Section(links.TOPIC, "chart"), Section(progress.TOPIC, "chart", _is_search)],
    sections=[Section(links.TOPIC), _DIAGNOSIS, _ADVICE],
    detail=[_PROJECTION],
)

# What a pair's page gains where variables vary as built.
_BUILD = Say("build", AsBuilt, _is("robust", "unreachable", "short"))
AS_BUILT = Outline(
    result=(),
    why=(),
    sure=[
        (*_DOUBTS, Say("as_built", AsBuilt, lambda f, p: f.best)),
        (Say("as_built", AsBuilt),),
        (Say("variation", AsBuilt, lambda f, p: f.culprit and f.kind == "no_limits"),),
    ],
    next=[
        (*_MEND_FIRST, _BUILD),
        (_BUILD,),
        (Say("variation", AsBuilt, lambda f, p: f.culprit and f.kind == "robust"),),
    ],
    chart=(),
    sections=[Section(robustness.TOPIC)],
)


def as_built(outline: Outline) -> Outline:
    """What can be made comes before how it was found, and so do the limits that decide it."""
    names_limits_later = any(_ACTIVE_CONSTRAINTS in slot for slot in outline.why[1:])
    limits_first = [(*_NOTHING_TO_EXPLAIN, _ACTIVE_CONSTRAINTS, *outline.why[0])] * names_limits_later
    return replace(
        outline,
        why=[*limits_first, *outline.why],
        sure=[(*AS_BUILT.sure[0], *outline.sure[0]), *AS_BUILT.sure[1:], *outline.sure],
        next=[(*AS_BUILT.next[0], *outline.next[0]), *AS_BUILT.next[1:], *outline.next],
        sections=[*AS_BUILT.sections, *outline.sections],
    )


# It replaces an interrupted pair's advice, which would rest on part of the runs, or lack its checks.
UNFINISHED = Outline(result=(), why=(), sure=(), next=[(Say("finish"),)], chart=(), sections=())


# The algorithms on one problem. `leader` takes a line from the page of the pair with the best solution.
_LEADER = Say("leader")
_ALONE = Say("leader", Ranking, lambda f, p: f.kind in ("alone", "no_results") or f.by_violation)
_TESTS = (
    Say("duel", Ranking, _is("winner")),
    Say("too_few_runs", Ranking, _is("too_few_runs")),
    Say("not_apart", Ranking),
    _UNKNOWN,
)
_BASIS = (
    Say("lucky_ranking", Ranking, lambda f, p: f.basis == "lucky"),
    Say("fresh_ranking", Ranking, lambda f, p: f.basis == "fresh"),
)
# One sentence, so that a winner is never named without this doubt.
_LUCKY_WINNER = Say("lucky_winner", Ranking, lambda f, p: f.basis == "lucky" and f.beaten)
_UNEVEN = (Say("uneven_budgets", Ranking, lambda f, p: f.unequal_budgets),)
_WINNER = (
    Say("winner", Ranking, _is("winner")),
    Say("partial_win", Ranking, _is("shared")),
    Say("no_winner", Ranking),
    _UNKNOWN,
)
_USE_WINNER = (
    Say("use_winner", Ranking, _is("winner")),
    Say("use_any", Ranking, _is("shared", "level")),
    Say("more_runs_each"),
)

_POOLED_FRONTS = replace(_CHOOSE, when=lambda p: p.has_several and len(p.context.algorithms) > 1)

BENCHMARK_PROBLEM = Outline(
    headline=[(_ALONE,)],
    result=[(_ALONE, *_WINNER)],
    why=[
        (
            _ALONE,
            Say("loss", Loss, lambda f, p: f.ended and p.is_closest(f)),
            Say("mismatch", Loss, lambda f, p: p.is_closest(f)),
            Say("no_reason", Ranking, _is("winner", "shared")),
            Say("overlap"),
        ),
        (
            Say("mismatch", Loss, lambda f, p: f.mismatch and p.is_closest(f)),
            Say("loss", Loss, lambda f, p: f.ended),
        ),
    ],
    sure=[(_ALONE, *_TESTS), _BASIS, _UNEVEN],
    next=[(_ALONE, *_USE_WINNER)],
    chart=[Section(attainment.TOPIC, "chart"), Section(ranking.TOPIC, "chart")],
    sections=[
        Section(attainment.TOPIC),
        Section(ranking.TOPIC, when=lambda p: p.shape != "front"),
        Section(spaces.TOPIC),
        Section(settings.TOPIC),
        Section(searches.TOPIC),
        Section(landscape.TOPIC),
        _POOLED_FRONTS,
    ],
)

OWN_PROBLEM = replace(
    BENCHMARK_PROBLEM,
    result=[
        (_LEADER,),
        (
            Say(
                "finders",
                when=lambda f, p: len(p.context.algorithms) > 1 and p.finders and not p.leader.first(Race),
            ),
        ),
    ],
    why=[(_LEADER,), (Say("space_changed", SpaceChange),), (Say("leader_further"),)],
    sure=[(_LEADER,), (_ALONE, _LUCKY_WINNER, *_WINNER), _BASIS[1:], _UNEVEN],
    next=[(_LEADER,)],
    sections=[Section(robustness.TOPIC, "of_leader"), _POOLED_FRONTS, *BENCHMARK_PROBLEM.sections[:-1]],
)

# One run each of two studies whose search spaces differ.
TWO_STUDIES = replace(
    OWN_PROBLEM,
    result=[(Say("space_verdict", SpaceChange),), (Say("best_study"),)],
    why=[(Say("space_changed", SpaceChange),)],
    sure=[(Say("space_evidence", SpaceChange),)],
    next=[(Say("keep_space", SpaceChange, lambda f, p: f.winner), Say("repeat_studies"))],
    sections=[Section(spaces.TOPIC), Section(searches.TOPIC)],
)

CURVES = replace(
    BENCHMARK_PROBLEM,
    headline=(),
    result=[(_ALONE, *_WINNER), (Say("furthest", Ranking, _is("too_few_runs", "level")),)],
    why=[(_NO_SETTINGS,)],
)

_UNTESTED = Say("untested_results", Ranking, _is("too_few_runs"))
RESULTS_PROBLEM = replace(
    CURVES,
    result=[
        (_ALONE, Say("best_result", Ranking, _is("too_few_runs")), *_WINNER),
        (Say("best_result", Ranking, _is("level")),),
    ],
    why=[(_ONLY_RESULTS,)],
    sure=[(_ALONE, _UNTESTED, *_TESTS)],
    next=[(_ALONE, replace(_UNTESTED, macro="give_each_run"), *_USE_WINNER)],
    chart=[Section(ranking.TOPIC, "chart")],
    sections=[Section(ranking.TOPIC)],
)

UNDIRECTED_PROBLEM = Outline(
    result=[(Say("ends_of_all", when=lambda f, p: len(p.context.algorithms) > 1 and p.ends), _LEADER)],
    why=[(_LEADER,)],
    sure=[(Say("directions_assumed", when=lambda f, p: p.has_several), Say("no_direction"))],
    next=[(Say("state_directions", when=lambda f, p: p.has_several), Say("state_direction"))],
    chart=(),
    sections=(),
)

# Several problems: the home page, or the instances of one function.
HOME = Outline(
    result=[
        (
            Say("no_runs", when=lambda f, p: not p.problems),
            Say("leads_either_way", when=lambda f, p: p.leads_either_way),
            Say("league_winner", when=lambda f, p: p.league and p.league.winner),
            Say("league_leader", when=lambda f, p: p.league and p.league.test.is_significant),
            Say("league_level", when=lambda f, p: p.league),
            Say("over_instances", when=lambda f, p: p.is_one_function),
            Say("each_best"),
        ),
        (Say("other_league", when=lambda f, p: len(p.leagues) > 1 and p.leagues[1].winner),),
    ],
    why=[
        (
            Say("league_wins", when=lambda f, p: p.league and p.league.winner),
            Say("league_mixed", when=lambda f, p: p.league),
            Say("common_variables", when=lambda f, p: p.common_variables),
            Say("no_common_variables", when=lambda f, p: p.has_variables),
            _ONLY_RESULTS,
            _UNKNOWN,
        ),
        (Say("league_losses", when=lambda f, p: p.league and p.league.winner and p.commonest_loss),),
        (Say("needs_positions", when=lambda f, p: p.league and p.has_only_results),),
    ],
    sure=[
        (
            Say("assumed_somewhere", when=lambda f, p: p.assumed),
            Say("league_duel", when=lambda f, p: p.league and p.league.judge == "runs"),
            Say("league_test", when=lambda f, p: p.league),
            Say("pooled_states", when=lambda f, p: p.states),
            Say("not_compared"),
        ),
        (Say("league_uneven", when=lambda f, p: p.league and p.league.uneven),),
    ],
    next=[
        (
            Say("add_runs", when=lambda f, p: not p.problems),
            Say("state_direction", when=lambda f, p: p.assumed),
            Say("league_choice", when=lambda f, p: p.league and p.league.winner),
            Say("more_problems", when=lambda f, p: p.league and (p.leads or p.league.judge == "nemenyi")),
            Say("safe_choice", when=lambda f, p: p.league and not p.league.exceptions),
            Say("choose_by_problem", when=lambda f, p: p.league),
            Say("most_improving", when=lambda f, p: p.states and p.states[0][0] == "improving"),
            Say("open_a_problem"),
        ),
        (Say("league_exceptions", when=lambda f, p: p.league and p.league.winner and p.league.exceptions),),
    ],
    chart=[Section("study", "chart", lambda p: bool(p.league) or not p.assumed)],
    sections=[
        Section("league", "ranks"),
        Section("league", "scores"),
        Section("league", "budgets"),
        Section(runtimes.TOPIC),
        Section("study", "results"),
    ],
    detail=[Section("study", "highlights", fold="What stands out")],
)

# Final results with too few runs for any test, such as means.
UNTESTED_HOME = replace(
    HOME,
    result=[(Say("most_leads"),)],
    why=[(_ONLY_RESULTS,)],
    sure=[(Say("untested_results"),)],
    next=[(Say("give_each_run"),)],
    chart=(),
    sections=[Section("league", "ranks"), Section("study", "results")],
    detail=(),
)

FUNCTION = replace(HOME, detail=())

ALGORITHM = Outline(
    result=[
        (
            Say("algorithm_leads", when=lambda f, p: p.leads),
            Say("algorithm_wins", when=lambda f, p: len(p.contested) > 1),
            Say("algorithm_rank", when=lambda f, p: p.contested),
            Say("algorithm_ran", when=lambda f, p: p.assumed),
            Say("algorithm_alone"),
        )
    ],
    why=[
        (
            Say("algorithm_losses", when=lambda f, p: p.commonest_loss),
            Say("algorithm_states", when=lambda f, p: p.states),
            _ONLY_RESULTS,
            _UNKNOWN,
        )
    ],
    sure=[
        (
            Say("league_test", when=lambda f, p: p.leads and p.is_ranked),
            Say("untested_results", when=lambda f, p: p.leads),
            Say("algorithm_tests", when=lambda f, p: p.contested),
            Say("assumed_somewhere", when=lambda f, p: p.assumed),
            Say("not_compared"),
        ),
        (Say("algorithm_uneven", when=lambda f, p: any(row["is_uneven"] for row in p.contested)),),
    ],
    next=[
        (
            Say("algorithm_advice", when=lambda f, p: p.helpful),
            Say("test_changes", when=lambda f, p: p.pair["engine"] != "recorded"),
            Say("open_a_problem"),
        )
    ],
    chart=[Section("algorithm", "chart", lambda p: not (p.assumed or p.has_only_results))],
    sections=[Section("algorithm", "groups"), Section("algorithm", "problems"), Section("algorithm", "bias")],
    detail=[Section("algorithm", "top_variables", fold="What shaped the path")],
)
