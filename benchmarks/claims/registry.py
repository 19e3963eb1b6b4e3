"""Every claim. A new topic adds its file to `TOPICS`."""

from importlib import import_module

from claims.claim import Claim

TOPICS = (
    "answers",
    "progress",
    "trials",
    "pruning",
    "candidates",
    "credit",
    "windows",
    "importance",
    "next_search",
    "endings",
    "learning",
    "limits",
    "robustness",
    "race",
    "diagnosis",
    "forecast",
    "fronts",
    "shortlist",
    "front_rules",
    "parts",
    "links",
    "comparison",
    "searches",
    "runtimes",
    "spaces",
    "home",
    "reproduction",
    "one_figure",
    "charts",
)

# Findings that state nothing which a simple route could work out again.
NO_CHECKABLE_FIGURE = {
    "likely_results": "names the columns that a fitted model predicts, and prints no figure",
    "together": "names two variables that interact in a fitted model, and prints no figure",
}

CLAIMS = [
    member
    for topic in TOPICS
    for member in vars(import_module(f"claims.{topic}")).values()
    if isinstance(member, Claim)
]
