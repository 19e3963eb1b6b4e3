"""The variation as built that the user states for a log's variables."""

from collections.abc import Mapping
from dataclasses import replace

from reportgen.core.runs import Recording
from reportgen.core.variables import check_variation


def with_variations(recording: Recording, variations: Mapping[str, float | str]) -> Recording:
    """They overrule those that a recorder declared."""
    if not variations:
        return recording
    variables = tuple(replace(v, variation=variations.get(v.name, v.variation)) for v in recording.variables)
    for variable in variables:
        check_variation(variable)
    return replace(recording, variables=variables)
