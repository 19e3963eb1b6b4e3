"""A pair's answer as a notebook shows it. The charts are SVG, so it needs no script and no network."""

from html import escape

from reportgen.narrate.pair_page import PairPage
from reportgen.site.export import drawn
from reportgen.topics.trials.figures import as_code
from reportgen.topics.trials.findings import Best

PREFERRED = ("convergence", "importance", "credit", "parallel")


def notebook_html(page: PairPage) -> str:
    parts = [f"<p>{escape(' '.join(page.answer()))}</p>"]
    if isinstance(best := page.finding("best"), Best):
        parts.append(f"<pre>{escape(as_code(page.canvas, best))}</pre>")
    figures = page.figures()
    parts += [drawn(figures[name], "svg").decode() for name in [n for n in PREFERRED if n in figures][:2]]
    return "".join(f"<div>{part}</div>" for part in parts)
