"""Tells the columns that were measured from those that were chosen.

No one sign decides. A column's name, shape, dependence on the others and place each add to a score, in which
a unit is about a factor of e in the odds that it is a result.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.numerics.sampling import is_grid
from reportgen.read.infer import meanings
from reportgen.read.infer.shapes import Shape, agreement, explained, explained_in_steps

_BESIDE_SETTINGS, _BEYOND_FITNESS, _AMONG_SETTINGS, _UNPLACED = -1.0, 2.0, -3.5, -2.5
_NUMBERED, _NAMED = -5.0, 3.0
_MOST_COLUMNS = 60  # next to the fitness; no table has more results than that
_EARLY_ROWS = 120  # later on, a search ties its settings together
_SURE_SETTING, _DOUBT, _ENOUGH_ROWS = -2.6, 0.75, 12
_GOES_WITH, _LEADS, _FOLLOWS, _ECHOES = 0.25, 0.7, 0.85, 0.95  # rank correlations with the fitness
_PREDICTED, _PARTLY = 0.15, 0.5  # shares of a column's variance that the settings leave


@dataclass(frozen=True)
class Split:
    results: list[str]
    guessed: Sequence[str] = ()  # each may be a setting or a result
    doubted: str | None = None  # one of those, which goes with the fitness


@dataclass(frozen=True)
class Weighing:
    shapes: Mapping[str, Shape]  # of the columns that may be settings
    fitness: Shape
    fitness_name: str
    are_tied: bool = False  # on a front, or in an evolved population, settings predict each other too
    is_thin: bool = False  # a row for each generation, so perhaps a curve with no settings
    is_labelled: bool = False  # a name on each row may be all that was chosen
    known: Collection[str] = ()  # the columns whose names leave no doubt that they are results

    def split(self, titles: Sequence[str]) -> Split:
        """`titles` are in the table's order, with the fitness among them."""
        place = titles.index(self.fitness_name)
        before, after = titles[:place], titles[place + 1 :]
        folded = [title.casefold() for title in titles]
        if len(titles) > 4 and folded == sorted(folded):  # then a place means nothing
            every = list(self.shapes)[:_MOST_COLUMNS]
            scores = {name: self._score(name, every) + _UNPLACED for name in every}
        elif self._as_settings(after) > self._as_settings(before) + 1 or not self._among(before):
            scores = self._along(after, before)
            settings = [name for name in self._among(after) if scores.get(name, 0) <= 0]
            # Results may also stand between the fitness and the settings.
            scores |= {name: score for name, score in self._beside(settings[::-1]).items() if score > 0}
        else:
            scores = self._along(before, after)
        return self._settled(scores)

    def _settled(self, scores: Mapping[str, float]) -> Split:
        """Looks again at each close call, the likeliest result first."""
        results = {name for name, score in scores.items() if score > 0}
        varying = [name for name, shape in self.shapes.items() if len(shape.levels) > 1]
        weighed = [name for name in reversed(varying) if name in scores and not self.shapes[name].is_text]
        last = next((name for name in weighed if name not in results), None)
        close = [n for n in weighed if _SURE_SETTING < scores[n] < _DOUBT or (n == last and self._echoes(n))]
        guessed, doubted = [], None
        for name in sorted(close, key=lambda name: -scores[name]):
            settings = [other for other in varying if other != name and other not in results]
            left = self._left_by(name, settings)
            is_named = meanings.leaning(name, self.fitness_name, settings) >= _NAMED and bool(self.known)
            if left < _PREDICTED or (is_named and settings):
                results.add(name)
            elif abs(scores[name]) < _DOUBT and self._leads(name):
                guessed.append(name)
                doubted = doubted or name
            elif name not in results and (left < _PARTLY or self._is_suspect(name, settings, results)):
                guessed.append(name)
                doubted = doubted or (name if self._goes_with_fitness(name) else None)
        return Split([name for name in self.shapes if name in results], guessed, doubted)

    def _left_by(self, name: str, settings: Sequence[str]) -> float:
        """The share of its variance that the settings leave unexplained; NaN if that cannot be told."""
        shape, others = self.shapes[name], [self.shapes[other] for other in settings]
        is_plain = not self.are_tied and not self.is_thin and shape.is_varied and not shape.fills_a_range
        if not others or not is_plain or _completes_a_mixture(shape, others):
            return np.nan
        from reportgen.numerics.dependence import unexplained  # SciPy is slow to import

        rows, x = ~np.isnan(shape.values), np.column_stack([other.values for other in others])
        return unexplained(shape.values[rows], x[rows], np.array([other.is_text for other in others]))

    def _is_suspect(self, name: str, settings: Sequence[str], results: Collection[str]) -> bool:
        """It is neither planned nor drawn, and its name or its company speaks for a result."""
        shape = self.shapes[name]
        if not settings and not self.is_thin and not self.is_labelled:
            return False
        if shape.is_chosen and shape.is_even:
            return False
        is_beside_levels = shape.is_varied and any(self.shapes[other].is_chosen for other in settings)
        if (self.is_labelled and len(settings) < 2) or (
            is_beside_levels and abs(agreement(shape, self.fitness)) > _FOLLOWS
        ):
            return True
        ends = shape, Shape(shape.values[::-1], False)  # the newest row may stand first
        is_drawn = any(end.fills_a_range for end in ends) and len(shape.known) >= _ENOUGH_ROWS
        is_named = meanings.leaning(name, self.fitness_name, settings) > 0
        return (is_named or bool(results or self.known)) and not is_drawn

    def _echoes(self, name: str) -> bool:
        shape = self.shapes[name]
        is_judged = (
            shape.is_varied and len(shape.known) > 3 and not meanings.is_one_of_many(name, self.shapes)
        )
        return is_judged and abs(agreement(shape, self.fitness)) >= _ECHOES

    def _goes_with_fitness(self, name: str) -> bool:
        """Enough to be named on the page."""
        shape = self.shapes[name]
        return abs(agreement(shape, self.fitness)) >= max(_GOES_WITH, len(shape.known) ** -0.5)

    def _among(self, titles: Sequence[str]) -> list[str]:
        return [name for name in titles if name in self.shapes]

    def _along(self, near: Sequence[str], far: Sequence[str]) -> dict[str, float]:
        """The settings lead `near`. What follows a known result there counts as if it were in `far`."""
        known = (place for place, name in enumerate(near) if name in self.known and self._among(near[:place]))
        end = next(known, len(near))
        scores = self._beside(self._among(near[:end]))
        settings = [name for name, score in scores.items() if score <= 0]
        beyond = self._among([*near[end:], *far])[:_MOST_COLUMNS]
        return scores | {name: self._score(name, settings) + _BEYOND_FITNESS for name in beyond}

    def _beside(self, names: Sequence[str]) -> dict[str, float]:
        """Settings form an unbroken block, so the results are a stretch at the end."""
        weighed = names[-_MOST_COLUMNS:]
        own = np.array([self._score(name, weighed[:place]) for place, name in enumerate(weighed)])
        totals = np.r_[np.cumsum((own + _BESIDE_SETTINGS)[::-1])[::-1], 0]  # if the results start there
        totals[0] -= 3 * (not self.is_thin and not self.is_labelled)  # few other tables have no setting
        cut = len(totals) - 1 - int(totals[::-1].argmax())
        return {
            name: float(
                max(totals[: place + 1].max() - totals[place + 1 :].max(), own[place] + _AMONG_SETTINGS)
            )
            if place < cut or not self.shapes[name].is_text
            else float(own[place])
            for place, name in enumerate(weighed)
        }

    def _as_settings(self, names: Sequence[str]) -> float:
        """No single column, such as a label at the end, decides on which side the settings stand."""
        scores = [self._score(name, ()) for name in self._among(names)[:_MOST_COLUMNS]]
        return float(np.clip(0.5 - np.array(scores), 0, 2).sum())

    def _leads(self, name: str) -> bool:
        shape = self.shapes[name]
        is_judged = shape.is_varied and len(shape.known) >= _ENOUGH_ROWS and len(self.shapes) > 1
        return is_judged and abs(agreement(shape, self.fitness)) >= _LEADS

    def _score(self, name: str, settings: Sequence[str]) -> float:
        shape, settings = self.shapes[name], [other for other in settings if other != name]
        is_one_of_many = meanings.is_one_of_many(name, self.shapes)
        by_name = _NUMBERED if is_one_of_many else meanings.leaning(name, self.fitness_name, settings)
        if len(shape.levels) < 2:
            return 0.0 if by_name > 0 else min(by_name, -_BEYOND_FITNESS)
        if shape.is_text:
            return 4.0 if meanings.is_outcome(name) else -4.0
        others = [self.shapes[other] for other in settings if len(self.shapes[other].levels) > 1]
        return by_name + self._by_shape(shape, others) + self._by_dependence(shape, others)

    def _by_shape(self, shape: Shape, others: Sequence[Shape]) -> float:
        gaps = np.isnan(shape.values)
        if gaps.any() and (gaps == np.isnan(self.fitness.values)).all():
            return 4  # it is missing just where the trial failed
        stands = self.fitness.values[1:] == self.fitness.values[:-1]
        if (
            self.is_thin
            and stands.sum() >= 5
            and (shape.values[1:] != shape.values[:-1])[stands].mean() > 0.5
        ):
            return 6  # the best solution would stand still with its fitness
        if shape.has_few_levels:
            is_flag = shape.levels.tolist() == [0, 1]  # an outcome is as often one as a switch is
            return 0.5 - (0.75 if is_flag else 2) * shape.is_round - 1.5 * shape.is_even
        planned = [other for other in others if other.has_few_levels]
        score = -1.0 if shape.fills_a_range else 0.25
        if shape.starts_round:
            return score - 3
        score += 2 * (len(others) > 1 and all(other.starts_round for other in others[:2]))
        if planned and (len(planned) == len(others) or len(planned) > 1):
            score += min(1.5, 0.75 * len(planned)) * (len(planned) == len(others))
            score += 2 * is_grid(np.column_stack([other.values for other in planned]))
        return score - 1.5 * (shape.is_round and len(shape.levels) < _ENOUGH_ROWS)

    def _by_dependence(self, shape: Shape, others: Sequence[Shape]) -> float:
        if not others or len(shape.known) < _ENOUGH_ROWS or _completes_a_mixture(shape, others):
            return 0
        if all(other.has_few_levels for other in others):
            share = explained(shape, others, 5 * _EARLY_ROWS)
            score = float(np.interp(share, [0.05, 0.25, 0.5, 0.9], [-1, 1, 2, 3]))
        else:
            share = explained_in_steps(shape, others, _EARLY_ROWS)
            score = float(np.interp(share, [0.1, 0.5, 0.8, 0.95], [-1, 0, 1.5, 3]))
            score = min(score, 1) if shape.drifts else score  # along a valley, settings move together
        follows = abs(agreement(shape, self.fitness))
        is_odd = shape.is_varied and not shape.fills_a_range and any(other.is_chosen for other in others)
        score += 1.5 if follows > _FOLLOWS and is_odd else follows > _ECHOES and score > 0
        # A level of one setting often goes with that of another.
        return min(score, 0) if self.are_tied or self.is_thin else min(score, 1) if shape.is_chosen else score


def _completes_a_mixture(shape: Shape, others: Sequence[Shape]) -> bool:
    totals = shape.values + np.cumsum([other.values for other in reversed(others)], axis=0)
    with np.errstate(all="ignore"):
        return bool((np.ptp(totals, axis=1) < 0.02 * np.abs(totals).min(axis=1)).any())
