"""A site that was added to is the site that a fresh build gives."""

import subprocess
import sys
from contextlib import nullcontext

import numpy as np
import pytest

import reportgen
from reportgen.present import cache
from reportgen.site import rendering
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
    paths, render = [], rendering.Sheets.render

    def noting(sheets, page):
        paths.append(page.path)
        render(sheets, page)

    monkeypatch.setattr(rendering.Sheets, "render", noting)
    return paths


def test_only_changed_pages_are_rendered_and_the_site_equals_a_fresh_one(tmp_path, rendered):
    add(tmp_path, "B", "F1", 0)
    rendered.clear()
    add(tmp_path, "B", "F10", 1)  # which changes how F1 is searched for
    assert {"problems/f10.md", "index.md"} <= set(rendered)
    assert not {"problems/f1.md", "pairs/f1/b.md"} & set(rendered)
    assert contents(tmp_path) == built(tmp_path, afresh=True)
    add(tmp_path, "A", "F10", 2)  # which takes B's colour on F1 too
    add(tmp_path, "A", "F10", 3, on_clash="replace")
    assert contents(tmp_path) == built(tmp_path, afresh=True)


def test_damage_a_failure_and_a_new_edition(tmp_path, rendered, monkeypatch):
    add(tmp_path, "A", "F1", 0)
    before, everything = contents(tmp_path), sorted(rendered)
    next(rendering.sheets_folder(Folder(tmp_path)).iterdir()).write_bytes(b"torn")
    rendered.clear()
    assert built(tmp_path) == before and len(rendered) == 1

    cache.cache_folder()  # settled now, so that the made-up edition gets none
    monkeypatch.setattr(cache, "source_version", lambda: "next")
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(rendering.Typesetter, "sheet", lambda *_: 1 / 0)
        built(tmp_path)
    assert contents(tmp_path) == before
    rendered.clear()
    assert built(tmp_path) == before and sorted(rendered) == everything


def test_a_helper_renders_the_same_pages(tmp_path, rendered, monkeypatch):
    add(tmp_path, "A", "F1", 0)
    before = contents(tmp_path)

    def helping(count, module, **arguments):
        subprocess.run([sys.executable, "-c", f"import {module} as m; m.help_out(**{arguments})"], check=True)
        return nullcontext()

    monkeypatch.setattr(rendering, "helping", helping)
    rendered.clear()
    assert built(tmp_path, afresh=True) == before and "pairs/f1/a.md" not in rendered
