"""A site that was added to is the site that a fresh build gives."""

import logging
import re

import numpy as np
import pytest
from jinja2 import DictLoader, Environment
from mkdocs.exceptions import Abort
from site_links import dangling
from support import page_text

import reportgen
from reportgen.present import cache
from reportgen.site import pages as site_pages
from reportgen.site import sources
from reportgen.site.build import build_site
from reportgen.store.folder import Folder


def add(out, algorithm, problem, seed, **options):
    x = np.random.default_rng(seed).normal(size=(6, 8, 2)) / np.arange(1, 7)[:, None, None]
    reportgen.explain(x, (x**2).sum(axis=2), out=out, algorithm=algorithm, problem=problem, **options)


def built(out, afresh=False):
    with Folder(out).writing():
        build_site(Folder(out), afresh)
    return contents(out)


def contents(out):
    return {path: path.read_bytes() for path in (out / "site").rglob("*") if path.is_file()}


@pytest.fixture
def rendered(monkeypatch):
    """The pages of problems and pairs whose Markdown was written anew."""
    paths, pages_of = [], site_pages._pages_of

    def noting(report, problem):
        for path, make in pages_of(report, problem):
            yield path, lambda path=path, make=make: paths.append(path) or make()

    monkeypatch.setattr(site_pages, "_pages_of", noting)
    return paths


def test_only_changed_pages_are_rendered_and_the_site_equals_a_fresh_one(tmp_path, rendered):
    add(tmp_path, "B", "F1", 0)
    add(tmp_path, "B", "F2", 4)
    rendered.clear()
    add(tmp_path, "B", "F10", 1)  # which changes how F1 is searched for
    assert set(rendered) == {"problems/f10.md", "pairs/f10/b.md"}
    assert contents(tmp_path) == built(tmp_path, afresh=True)
    add(tmp_path, "A", "F10", 2)  # which takes B's colour on F1 too
    add(tmp_path, "A", "F10", 3, on_clash="replace")
    assert contents(tmp_path) == built(tmp_path, afresh=True)


def test_a_site_follows_its_report_as_it_changes_shape(tmp_path):
    def pages():
        names = {path.relative_to(tmp_path / "site").as_posix() for path in contents(tmp_path)}
        assert contents(tmp_path) == built(tmp_path, afresh=True) and dangling(tmp_path / "site") == []
        return {name.removesuffix(".html") for name in names if name.endswith(".html")}

    def home():
        return page_text(tmp_path / "site" / "index.html").strip()

    add(tmp_path, "A", "F1-i1", 0)
    alone = {"index", "glossary", "methods", "data", "404", "pairs/f1-i1/a"}
    assert pages() == alone and home().startswith("A on F1-i1")

    add(tmp_path, "A", "F1-i2", 1)  # which leaves the first pair's rows as they were
    problems = {"problems/index", "problems/f1-i1", "problems/f1-i2", "functions/f1/index"}
    assert pages() == alone | problems | {"algorithms/a", "pairs/f1-i2/a"}
    assert "All about A" in page_text(tmp_path / "site/pairs/f1-i1/a.html")
    listed = _navigation_of(tmp_path / "site/problems/f1-i2.html")
    assert listed.index("../functions/f1/index.html") + 1 == listed.index("f1-i1.html")


def _navigation_of(path):
    menu = path.read_text(encoding="utf-8").partition("md-nav--primary")[2].partition("<article")[0]
    return re.findall(r'href="([^"#]+)"', menu)


def test_damage_a_broken_link_and_a_new_edition(tmp_path, rendered, monkeypatch, caplog):
    add(tmp_path, "A", "F1", 0)
    add(tmp_path, "A", "F2", 1)
    before, everything = contents(tmp_path), sorted(rendered[-4:])
    next(Folder(tmp_path).kept_pages.iterdir()).write_bytes(b"torn")
    rendered.clear()
    assert built(tmp_path) == before and len(rendered) == 1

    caplog.set_level(logging.CRITICAL)  # as a user's program may
    with monkeypatch.context() as broken, pytest.raises(Abort):
        broken.setattr(sources, "glossary_for", lambda texts: "[Lost](nowhere.md)")
        built(tmp_path)
    assert contents(tmp_path) == before

    cache.cache_folder()  # settled now, so that the made-up edition gets none
    monkeypatch.setattr(cache, "source_version", lambda: "next")
    rendered.clear()
    assert built(tmp_path) == before and sorted(rendered) == everything
    assert len(list(Folder(tmp_path).kept_pages.iterdir())) == 4


def test_templates_load_after_the_cache_folder_is_deleted(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    environment = Environment(loader=DictLoader({"a": "{{ 6 * 7 }}"}), bytecode_cache=cache.bytecode_cache())
    tmp_path.rmdir()
    assert environment.get_template("a").render() == "42"
