"""What a log was read as, in a few lines that the user can check."""

import dataclasses

from reportgen.core.questions import Part, Question, Reply
from reportgen.core.read_options import ReadOptions
from reportgen.core.reading import Evidence, Role
from reportgen.core.runs import Recording

_KINDS = {
    None: "a search or a design, which the analysis tells from the order of the rows",
    "search": "a search",
    "design": "a design, with no order of time",
    "final_set": "a final set, with no order of time",
    "curve": "a curve, with no settings",
    "final_results": "final results, with no settings",
}


def parts_of(recording: Recording) -> list[Part]:
    reading = recording.reading
    assert reading is not None

    def part(label: str, role: Role) -> Part:
        columns = reading.having(role)
        held: list[Evidence] = [column.evidence for column in columns]
        weakest: Evidence = "guessed" if "guessed" in held else "evident" if "evident" in held else "stated"
        return Part(label, tuple(column.name for column in columns), weakest)

    ways = [goal.maximise for goal in recording.objectives] or [recording.maximise]
    kind = recording.data or ("design" if recording.is_unordered else None)
    parts = [
        Part("kind", (_KINDS[kind],), reading.kind),
        part("objectives" if len(ways) > 1 else "fitness", "fitness"),
        Part(
            "direction", tuple(f"{'higher' if way else 'lower'} is better" for way in ways), reading.direction
        ),
        *(part(f"{role}s", role) for role in ("setting", "context", "result", "constraint", "repeat")),
    ]
    evidence = {column.name: column.evidence for column in reading.columns}
    for label, held in (("averaged", recording.folds), ("cost", (recording.cost,) if recording.cost else ())):
        parts += [Part(label, held, evidence.get(name, "stated")) for name in held[:1]]
    if recording.baseline:
        run, trial = recording.baseline
        of_run = f" of run {run}" if len(recording.runs) > 1 else ""
        parts.append(Part("baseline", (f"trial {trial}{of_run}",), reading.baseline))
    return [part for part in parts if part.columns]


def about_direction(recording: Recording, place: int = 0) -> Question:
    """Of the fitness, or of the objective in that place."""
    goal = recording.objectives[place] if recording.objectives else None
    name, likely = (goal.name, goal.maximise) if goal else (recording.fitness_name, recording.maximise)
    replies = [Reply("Higher" if way else "Lower", {"maximise": way}) for way in (likely, not likely)]
    asks = f'Is a higher or a lower "{name}" better?'
    return Question(asks, asks, replies, parts_of(recording))


def pinned(recording: Recording, options: ReadOptions) -> ReadOptions:
    """With the direction made explicit, which more rows could otherwise turn."""
    if recording.direction_assumed or options.maximise is not None:
        return options
    ways = tuple(goal.maximise for goal in recording.objectives)
    return dataclasses.replace(options, maximise=ways or recording.maximise)
