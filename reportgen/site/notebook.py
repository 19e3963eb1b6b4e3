"""A pair's answer as a notebook shows it. The charts are SVG, so it needs no script and no network."""

from html import escape

from reportgen.narrate.answer import LABELS
from reportgen.narrate.pair_page import PairPage
from reportgen.present.text import plain
from reportgen.site.export import drawn

MOST_CHARTS = 2


def notebook_html(page: PairPage) -> str:
    parts = [
        f"<p><strong>{LABELS[line]}</strong> {escape(plain(said))}</p>" for line, said in page.answer.lines()
    ]
    for best in filter(None, (found := page.best_settings, found and found.robust)):
        parts.append(f"<p><strong>{escape(best.caption)}</strong></p><pre>{escape(best.json)}</pre>")
    parts += [drawn(figure, "svg").decode() for figure in list(page.figures().values())[:MOST_CHARTS]]
    return "".join(f"<div>{part}</div>" for part in parts)
