"""A pair's answer as a notebook shows it. The charts are SVG, so it needs no script and no network."""

from html import escape
from pprint import pformat

from reportgen.narrate.pair_page import PairPage
from reportgen.site.export import drawn
from reportgen.topics.convergence.trials.figures import as_code
from reportgen.topics.convergence.trials.findings import Best
from reportgen.warehouse.connection import Row

PREFERRED = ("convergence", "importance", "credit", "parallel")
PREFERRED_FOR_FRONTS = ("front", "along_front", "hypervolume")


def chosen_design(page: PairPage) -> Row | None:
    """The front's knee, or the solution that is best in every objective."""
    designs = page.rows("front_designs", "position")
    if len({tuple(design["objectives"]) for design in designs}) == 1:
        return designs[0]
    return next((design for design in designs if design["role"] == "knee"), None)


def notebook_html(page: PairPage) -> str:
    parts = [f"<p>{escape(' '.join(page.answer()))}</p>"]
    if isinstance(best := page.finding("best"), Best):
        parts.append(f"<pre>{escape(as_code(page.context, best))}</pre>")
    elif page.has_several and (design := chosen_design(page)):
        parts.append(f"<pre>{escape(pformat(page.notation.solution(design['x']), sort_dicts=False))}</pre>")
    figures, preferred = page.figures(), PREFERRED_FOR_FRONTS if page.has_several else PREFERRED
    parts += [drawn(figures[name], "svg").decode() for name in [n for n in preferred if n in figures][:2]]
    return "".join(f"<div>{part}</div>" for part in parts)
