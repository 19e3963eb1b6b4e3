"""Which result counts. Where a colleague could not tell at once, the user is asked."""

import re
from collections.abc import Sequence

import numpy as np

from reportgen.core.errors import InputError
from reportgen.core.goals import MAX_OBJECTIVES
from reportgen.core.questions import Part, Question, Reply, Value
from reportgen.core.shell import command_line
from reportgen.read import names
from reportgen.read.infer import meanings
from reportgen.read.infer.shapes import Shape, agreement, shapes_of
from reportgen.read.logs import NotALogError
from reportgen.read.objectives import how_to_choose
from reportgen.read.parsing.columns import Column, ListColumn
from reportgen.read.parsing.table import Table
from reportgen.read.phrases import quoted

_MOST_OFFERED = 9
_AGREE, _ENOUGH_ROWS = 0.8, 9
_A_FRONT = re.compile(r"(?i)pareto|(?<![a-z])front(?![a-z])")  # in a file's name: one result is not all
_HOW_TO_DIRECT = "Where a name does not say which way is better, add --maximise or --minimise."


class UnnamedFitness(Question, NotALogError):
    """No column has a fitness's name. In a folder, such a table is more likely to be something else."""


def choose_fitness(table: Table, free: Sequence[str]) -> str | None:
    """Among the filled columns that have no role; None if no name suggests one."""
    keys = {name: names.key(name) for name in free if name not in table.stated.settings}
    found = _stated(table, keys) or _named(table, keys)
    if len(found) == 1 and not table.stated.tool and _A_FRONT.search(table.source):
        found += [name for name in keys if name not in found and meanings.direction_in(name)[0]]
    if len(found) > 1:
        raise which_counts(table, found, free)
    if found and isinstance(table.columns[found[0]], ListColumn):
        raise InputError(
            f'{table.source} has several objectives in column "{found[0]}". Explain them together with '
            f"--objectives {command_line([found[0]])}, or give each its own column and choose with --fitness."
        )
    if found and found[0] not in table.stated.fitness and _stands_among_letters(found[0], keys):
        raise InputError(
            f'{table.source}: column "{found[0]}" could be the fitness, or a variable like its neighbours. '
            "Name the fitness with --fitness."
        )
    return found[0] if found else None


def unnamed_fitness(table: Table, free: Sequence[str]) -> InputError:
    """Results mostly stand last, so those columns are offered first, unless they are named like settings."""
    shapes = shapes_of(table, [name for name in free if name not in table.stated.settings])
    offered = [name for name in reversed(shapes) if not shapes[name].is_text and not names.is_known(name)]
    offered.sort(
        key=lambda name: (
            not shapes[name].is_varied,
            meanings.is_timer(name),
            meanings.leaning(name, "fitness", ()) < 0,
        )
    )
    is_log = table.stated.settings or any(map(names.is_known, table.columns))
    return (Question if is_log else UnnamedFitness)(
        f"{_called(table)}: none of {quoted(table.columns)} is plainly the fitness. Name it with --fitness, "
        f"or several with --objectives. {_HOW_TO_DIRECT}",
        "Which result counts?",
        [Reply(name, {"fitness": name}) for name in offered[:_MOST_OFFERED]],
        [Part("columns", tuple(free), "guessed")],
    )


def _called(table: Table) -> str:
    return f"{table.source} (from {table.stated.tool})" if table.stated.tool else table.source


def _holds_numbers(table: Table, name: str) -> bool:
    column = table.columns[name]
    return isinstance(column, ListColumn) or not np.isnan(column.numbers).all()


def _is_a_label(table: Table, name: str) -> bool:
    column, ended = table.columns[name], names.FAILED | names.UNTRIED
    if isinstance(column, ListColumn) or _holds_numbers(table, name):
        return False
    return all(word.isidentifier() or ":" in word for word in column.words) and not ended.intersection(
        map(names.state, column.words)
    )


def _stated(table: Table, keys: dict[str, str]) -> list[str]:
    offered = [name for name in keys if name in table.stated.fitness and _holds_numbers(table, name)]
    offered = [name for name in offered if not meanings.is_timer(name)] or offered
    is_tuned = all(map(meanings.is_measure, offered))
    return _narrowed(table, offered) if is_tuned else offered


def _named(table: Table, keys: dict[str, str]) -> list[str]:
    def called(group: frozenset[str]) -> list[str]:
        return [name for name, key in keys.items() if key in group]

    # A model's "objective" may be the name of its loss.
    if plain := [name for name in called(names.FITNESS[0]) if not _is_a_label(table, name)]:
        return plain
    lettered = {"d", "e"} <= set(keys.values())  # then f is the sixth variable
    usual = [name for name in called(names.FITNESS[1]) if not (keys[name] == "f" and lettered)]
    shapes = shapes_of(table, [name for name in keys if _holds_numbers(table, name)])
    measures = [name for name, shape in shapes.items() if name not in usual and _is_result(name, shape)]
    if measures:  # then "value" may be that of a knob, and "loss" the name of a function
        usual = [name for name in usual if name not in shapes or not shapes[name].is_chosen]
        usual = [name for name in usual if _holds_numbers(table, name)]
    summing = [name for name in shapes if meanings.sums_up(name) and shapes[name].is_varied]
    overall = [name for name in usual if keys[name] in names.OVERALL]
    if len(summing) == 1 and not overall and not names.OBJECTIVE.fullmatch(keys[summing[0]]):
        return summing
    if len(overall) == 1 == len(usual):
        return overall
    numbered = [name for name, key in keys.items() if names.OBJECTIVE.fullmatch(key)]
    if numbered and not usual and not ([keys[name] for name in numbered] == ["f1"] and measures):
        return numbered
    is_place = any(
        key == "z" or (key == "x" and isinstance(table.columns[name], Column)) for name, key in keys.items()
    )
    best = [
        name for name in called(names.FITNESS[2]) if keys[name] != "besty" or "bestx" not in keys.values()
    ]
    best = best or meanings.best_of_statistics(list(shapes))
    if not usual and (last := ([] if is_place else called(names.words("y"))) or best):
        return last if len(last) == 1 else _narrowed(table, last)
    rivals = [name for name in keys if name in (*usual, *measures, *numbered)]
    # A cost beside a mass and a stress is still what was minimised; only other scores rival it.
    rivals = [name for name in rivals if name in usual or meanings.is_measure(name)] if usual else rivals
    if (
        len(rivals) == 1
        and not usual
        and not meanings.direction_in(rivals[0])[1]
        and _is_own_score(rivals[0])
    ):
        return [*(name for name in shapes if meanings.is_timer(name) and not shapes[name].is_chosen), *rivals]
    return _narrowed(table, rivals)


def _is_own_score(name: str) -> bool:
    """A score of something unknown may be only a side measure, where a time was the point."""
    return meanings.standing(name)[0] == 2 and not {"best", "final", "mean", "avg"} & {*meanings.split(name)}


def _is_result(name: str, shape: Shape) -> bool:
    if len(shape.levels) < 2 or meanings.is_spread(name):
        return False
    is_swept = shape.is_chosen and len(shape.known) >= _ENOUGH_ROWS
    return meanings.is_measure(name) or (meanings.ends_in_a_goal(name) and not is_swept)


def _narrowed(table: Table, found: list[str]) -> list[str]:
    """Those that a colleague would still hesitate among, the likeliest first."""
    if len(found) < 2 or len(shapes := shapes_of(table, found)) < len(found):
        return found
    found = sorted(
        found,
        key=lambda name: (meanings.standing(name)[0], names.key(name) != "cost", meanings.standing(name)),
    )
    found = [name for name in found if not meanings.is_aside(name)] or found
    if any(meanings.standing(name)[1] < meanings.UNPREFERRED for name in found):
        found = [name for name in found if not meanings.is_one_sided(name)] or found
    ordering = [name for name in found if shapes[name].order * meanings.direction_in(name)[0] < 0]
    is_timed = any(names.key(name) in names.GENERATION | names.STEP for name in table.columns)
    if ordering and not is_timed and not table.stated.tool:
        return ordering[:1]  # the author sorted by it, best first
    held = meanings.standing(found[0])[0]
    found = [name for name in found if meanings.standing(name)[0] == held]
    return found[:1] if all(_say_the_same(found[0], name, shapes) for name in found[1:]) else found


def _say_the_same(one: str, other: str, shapes: dict[str, Shape]) -> bool:
    """They rank the rows alike, and the first one's best is among the other's very best."""
    ways = [meanings.direction_in(name)[0] for name in (one, other)]
    first, second = (way * shapes[name].ranked for way, name in zip(ways, (one, other), strict=True))
    is_shared = (second > second[first.argmax()]).mean() <= 0.05
    return bool(is_shared and ways[0] * ways[1] * agreement(shapes[one], shapes[other]) >= _AGREE)


def which_counts(table: Table, found: list[str], free: Sequence[str]) -> Question:
    replies = [Reply(name, {"fitness": name}) for name in found[:_MOST_OFFERED]]
    together: dict[str, Value] = {"objectives": tuple(map(_directed, found))}
    if len(found) <= MAX_OBJECTIVES:
        are_goals = _A_FRONT.search(table.source) or all(
            names.OBJECTIVE.fullmatch(names.key(n)) for n in found
        )
        replies.insert(0 if are_goals else len(replies), Reply("all of them, as a trade-off", together))
    return Question(
        f"{_called(table)} has several objectives: {quoted(found)}. {_HOW_TO_DIRECT} {how_to_choose(found)}",
        "Which result counts?",
        replies,
        [
            Part("results", tuple(found), "evident"),
            Part("other columns", tuple(name for name in free if name not in found), "guessed"),
        ],
    )


def _directed(name: str) -> str:
    sign, is_firm = meanings.direction_in(name)
    return f"{name}:{'max' if sign > 0 else 'min'}" if is_firm else name


def _stands_among_letters(name: str, keys: dict[str, str]) -> bool:
    """As a frequency does in R, L, f, C."""
    others = (names.TIME, names.CONSTRAINT, names.IDENTIFIER, names.STATISTIC)
    unknown = [
        title
        for title, key in keys.items()
        if title == name or not (names.is_known(title) or any(kind.fullmatch(key) for kind in others))
    ]
    is_inside = keys[name] == "f" and name in unknown[1:-1]
    return is_inside and any(re.fullmatch("[a-eh-w]", keys[title]) for title in unknown)
