"""A report as a MkDocs project: `mkdocs.yml`, and `docs/` with the pages in Markdown."""

import html
import re
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import-untyped, unused-ignore]
from mkdocs.utils.meta import get_data

from reportgen.narrate.reference import glossary_for, methods_for
from reportgen.present.cache import MKDOCS_CONFIG, SITE_SOURCES
from reportgen.present.report import Report
from reportgen.present.text import escape
from reportgen.site.vega import vega_bundle

WHOLE_WORD_BOOST = 1.3


def shared_settings() -> dict[str, Any]:
    """What every report's `mkdocs.yml` holds."""
    return dict(yaml.safe_load(MKDOCS_CONFIG.read_bytes()))


def write_sources(report: Report, pages: Mapping[str, str], target: Path) -> list[str]:
    """`pages` holds the generated Markdown by path. Returns the paths of those that lack a part."""
    methods = methods_for(report, pages.values())
    pages = {**pages, "methods.md": methods, "glossary.md": glossary_for([*pages.values(), methods])}
    shadowed, repeated = _shadowed_words([*report.problems, *report.algorithms]), _repeats_home(report)
    incomplete = []
    for path, markdown in pages.items():
        body, front = get_data(markdown)
        if front.pop("incomplete", False):
            incomplete.append(path)
        if path == "index.md":  # the theme would put the site's name, which is the same, after its title
            del front["title"]
        if path == repeated:
            front["search"] = {"exclude": True}
        elif shadowed & _words(html.unescape(front.get("title", ""))):
            front["search"] = {"boost": WHOLE_WORD_BOOST}
        _write(target / "docs" / path, f"---\n{_as_yaml(front)}---\n\n{body}" if front else body)
    for name, home in (("assets", target / "docs"), ("overrides", target)):
        shutil.copytree(SITE_SOURCES / name, home / name, copy_function=shutil.copyfile)
        (home / name).chmod(0o755)  # the installed copies may be read-only
    (target / "docs" / "assets" / "vega.js").write_bytes(vega_bundle())
    own = {"site_name": str(escape(report.title)), "nav": _navigation(report, pages.keys() - {repeated})}
    _write(target / "mkdocs.yml", _as_yaml(shared_settings() | own))
    return incomplete


def _as_yaml(settings: Mapping[str, Any]) -> str:
    return str(yaml.safe_dump(settings, allow_unicode=True, sort_keys=False))


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def _words(title: str) -> set[str]:
    return set(re.findall(r"\w+", title.casefold()))


def _shadowed_words(names: list[str]) -> set[str]:
    """The search matches the starts of words, so without a boost F10 is as good an answer to "F1" as F1."""
    words = _words(" ".join(names))
    return words & {word[:end] for word in words for end in range(2, len(word))}


def _repeats_home(report: Report) -> str | None:
    """The usual address of a page that is the home page. It stays, so that links to it last."""
    if len(report.pairs) == 1:
        return report.pair_path(*next(iter(report.pairs)))
    return report.problem_path(next(iter(report.problems))) if len(report.problems) == 1 else None


def _navigation(report: Report, paths: Collection[str]) -> list[Any]:
    """Pairs are reached through links: listing them here would bloat every page."""

    def existing(*wanted: str) -> list[Any]:
        return [path for path in wanted if path in paths]

    problems = existing("problems/index.md")
    for name, instances in report.instances.items():
        own = existing(*map(report.problem_path, instances))
        problems += [{str(escape(name)): [report.function_path(name), *own]}] if len(own) > 1 else own
    algorithms = existing("algorithms/index.md", *map(report.algorithm_path, report.algorithms))
    return [
        {"Home": "index.md"},
        *({title: pages} for title, pages in (("Problems", problems), ("Algorithms", algorithms)) if pages),
        *existing("settings.md", "reproduction.md", "glossary.md", "methods.md", "data.md"),
    ]
