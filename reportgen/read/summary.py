"""What a log was read as, in a few lines that the user can check."""

import dataclasses

from reportgen.core.questions import Evidence, Part, Question, Reply
from reportgen.core.read_options import ReadOptions
from reportgen.core.runs import Recording
from reportgen.read.objectives import split_direction

_KINDS = {
    None: "a search or a design, which the analysis tells from the order of the rows",
    "search": "a search",
    "design": "a design, with no order of time",
    "final_set": "a final set, with no order of time",
    "curve": "a curve, with no settings",
}


def parts_of(recording: Recording, options: ReadOptions) -> list[Part]:
    def evidence(is_stated: object) -> Evidence:
        return "stated" if is_stated else "evident"

    goals = {goal.name: goal.maximise for goal in recording.objectives}
    goals = goals or {recording.fitness_name: recording.maximise}
    ways = tuple("higher is better" if way else "lower is better" for way in goals.values())
    is_asked = options.maximise is not None or any(
        split_direction(t)[1] is not None for t in options.objectives
    )
    is_stated = is_asked or any("as the log states" in note for note in recording.notes)
    settings = tuple(each.name for each in recording.variables if each.name not in recording.contexts)
    kind = recording.data or ("design" if recording.is_unordered else None)
    parts = [
        Part("kind", (_KINDS[kind],), evidence(options.data)),
        Part(
            "objectives" if len(goals) > 1 else "fitness",
            tuple(goals),
            evidence(options.fitness or options.objectives or recording.tool),
        ),
        Part("direction", ways, "guessed" if recording.direction_assumed else evidence(is_stated)),
        Part("settings", settings, evidence(recording.settings_known)),
        Part("contexts", recording.contexts, evidence(options.context)),
        Part("results", recording.result_names, evidence(options.results or recording.settings_known)),
        Part("constraints", recording.constraint_names, evidence(options.constraints or recording.tool)),
    ]
    return [part for part in parts if part.columns]


def about_direction(recording: Recording, options: ReadOptions, place: int = 0) -> Question:
    """Of the fitness, or of the objective in that place."""
    goal = recording.objectives[place] if recording.objectives else None
    name, likely = (goal.name, goal.maximise) if goal else (recording.fitness_name, recording.maximise)
    replies = [Reply("Higher" if way else "Lower", {"maximise": way}) for way in (likely, not likely)]
    asks = f'Is a higher or a lower "{name}" better?'
    return Question(asks, asks, replies, parts_of(recording, options))


def pinned(recording: Recording, options: ReadOptions) -> ReadOptions:
    """With the direction made explicit, which more rows could otherwise turn."""
    if recording.direction_assumed or options.maximise is not None:
        return options
    ways = tuple(goal.maximise for goal in recording.objectives)
    return dataclasses.replace(options, maximise=ways or recording.maximise)
