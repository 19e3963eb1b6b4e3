"""A page's answer: the sentences that its outline chooses, within the words that a first screen holds."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from reportgen.core.words import listing
from reportgen.narrate.layout import FirstOf, Outline, Say
from reportgen.present import text
from reportgen.topics.finding import Finding

if TYPE_CHECKING:
    from reportgen.narrate.page import Page

MOST_WORDS = 80  # with the labels and the headline
# The names in a list, and the words of each name. Later ones apply only where an answer is still too long.
BREVITIES = ((4, MOST_WORDS), (2, MOST_WORDS), (1, MOST_WORDS), (1, 5))
LONGEST_LABELS = 45  # characters
LABELS = {"headline": "", "result": "Result", "why": "Why", "sure": "How sure", "next": "Next"}
_BY_NEED = ("why", "sure", "result", "next", "headline")  # when room is short


@dataclass(frozen=True)
class Sentence:
    line: str
    markdown: Markup
    finding: Finding | None
    is_once: bool = False
    followers: FirstOf = ()

    def repeats(self, other: "Sentence") -> bool:
        return self.markdown == other.markdown or (self.is_once and self.finding is other.finding)


@dataclass(frozen=True)
class Phrases:
    """What an answer's macros word their findings with."""

    page: Any
    most: int
    words: int

    def listing(self, names: Iterable[str]) -> str:
        return listing(map(self._cut, names), self.most)

    def _cut(self, name: str) -> str:
        words = name.split()
        return name if len(words) <= self.words else " ".join(words[: self.words]) + "…"

    def variables(self, names: Sequence[str], starts: bool = False) -> str:
        """Users' names stay as typed, even where they start a sentence."""
        notation = self.page.notation
        if not notation.is_numbered:
            return self.listing(names)
        said = f"{notation.nouns(len(names))} {listing(notation.labels(names), 2 * self.most)}"
        return text.upper_first(said) if starts else said

    def either(self, variable: str, choices: Sequence[int]) -> str:
        """A label as long as a chemical formula is left to the chart."""
        labels = [self.page.notation.value(variable, choice) for choice in choices]
        if len(" ".join(labels)) <= LONGEST_LABELS:
            return f"{variable} = {' or '.join(labels)}"
        several = f"one of the {text.spelled(len(labels))} best values"
        return f"{self.agree(len(labels), 'the best value', several)} of {variable}"

    @staticmethod
    def agree(count: int, one: str, several: str) -> str:
        return one if count == 1 else several


@dataclass(frozen=True)
class Answer:
    sentences: tuple[Sentence, ...]

    def lines(self) -> Iterator[tuple[str, Markup]]:
        for line in LABELS:
            if own := [sentence.markdown for sentence in self.sentences if sentence.line == line]:
                yield line, Markup(" ").join(own)

    def plain(self) -> list[str]:
        """A string for each line, as in "Why: The ..."."""
        return [f"{LABELS[line]}: {text.plain(said)}".removeprefix(": ") for line, said in self.lines()]

    @property
    def words(self) -> int:
        return len(" ".join(self.plain()).split())


def compose(page: "Page", outline: Outline) -> Answer:
    for brevity in BREVITIES:
        phrases = Phrases(page, *brevity)
        needed = (_first(phrases, line, slot) for line in LABELS for slot in getattr(outline, line)[:1])
        if (answer := Answer(tuple(filter(None, needed)))).words <= MOST_WORDS:
            break
    optional = ([(line, slot) for slot in getattr(outline, line)[1:]] for line in _BY_NEED)
    following = [(sentence.line, sentence.followers) for sentence in answer.sentences]
    for line, slot in filter(None, itertools.chain(following, *itertools.zip_longest(*optional))):
        sentence = _first(phrases, line, slot)
        is_new = sentence and not any(map(sentence.repeats, answer.sentences))
        if sentence and is_new and (longer := Answer((*answer.sentences, sentence))).words <= MOST_WORDS:
            answer = longer
    return answer


def _first(phrases: Phrases, line: str, candidates: FirstOf) -> Sentence | None:
    for place, say in enumerate(candidates, 1):
        for finding in _subjects(phrases.page, say):
            if said := phrases.page.sentence(line, say, phrases, finding):
                return Sentence(line, said, finding, say.once, candidates[place:] if say.leads else ())
    return None


def _subjects(page: "Page", say: Say) -> Iterator[Finding | None]:
    found = page.of_type(say.about) if say.about else [None]
    return (finding for finding in found if say.when(finding, page))
