"""Putting a new site in the old one's place, among files that may be the user's."""

import json
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath

from reportgen.store.atomic import swap_folder
from reportgen.store.folder import SITE_LIST, SITE_STAMP, Folder
from reportgen.store.sharing import patiently
from reportgen.store.trajectories import checksum

Written = set[tuple[str, str]]  # paths within the site, with their checksums
NOT_FOUND_WORDS = "The report has no such page."
# What sites held besides their pages, before they listed their files.
_FIXTURES = re.compile(
    r"sitemap\.xml(\.gz)?|search/search_index\.js(on)?"
    r"|assets/(report\.(css|js)|chooser\.js|vega\.js|iframe-worker\.js|images/favicon\.png)"
    r"|assets/(stylesheets/(main|palette)|javascripts/(bundle|workers/search))\.\w{8}\.min\.(css|js)(\.map)?"
    r"|assets/javascripts/lunr/(min/lunr\.\w+(\.support)?\.min|tinyseg|wordcut)\.js"
)


def install_site(new: Path, folder: Folder) -> list[Path]:
    """Returns where the user's files went that stood in the way of ours. The others stay where they are."""
    site = folder.site
    written = {(name, checksum(new / name)) for name in _files(new) if name != SITE_STAMP}
    (new / SITE_LIST).write_bytes(_as_list(written))
    old = _still_as_written(site)
    ours = {name for name, _ in old} | {SITE_STAMP, SITE_LIST}
    if _holds_only(site, ours) and swap_folder(new, site, folder.retired_site):
        return []
    wanted = {name for name, _ in written}
    moved = _set_aside(folder, _in_the_way(site, wanted, ours))
    (new / SITE_LIST).write_bytes(_as_list(old | written))  # whichever of the two a crash leaves is ours
    _put(new / SITE_LIST, site / SITE_LIST)
    for name in sorted(wanted):
        _put(new / name, site / name)
    stuck = {(name, mark) for name, mark in old if name not in wanted and not _remove(site, name)}
    (new / SITE_LIST).write_bytes(_as_list(written | stuck))
    for name in (SITE_LIST, SITE_STAMP):  # last, so that a site which is left half done counts as out of date
        _put(new / name, site / name)
    return moved


def _files(root: Path) -> list[str]:
    return [path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()]


def _as_list(written: Written) -> bytes:
    return json.dumps(sorted(written)).encode()


def _still_as_written(site: Path) -> Written:
    """A file of ours that has been edited is the user's."""
    try:
        listed = {(name, mark) for name, mark in json.loads((site / SITE_LIST).read_bytes())}
    except (FileNotFoundError, ValueError, TypeError):
        return {(name, checksum(site / name)) for name in _unlisted(site) if _is_plain(site, name)}
    return {(name, mark) for name, mark in listed if _is_plain(site, name) and checksum(site / name) == mark}


def _unlisted(site: Path) -> set[str]:
    """Our files in a site without a list. Its search index names each page that was built."""
    if not (site / SITE_STAMP).is_file():
        return set()
    names = set(filter(_FIXTURES.fullmatch, _files(site)))
    with suppress(OSError, ValueError, KeyError, TypeError):
        entries = json.loads((site / "search" / "search_index.json").read_bytes())["docs"]
        names |= {entry["location"].partition("#")[0] for entry in entries}
    with suppress(OSError):
        if NOT_FOUND_WORDS.encode() in (site / "404.html").read_bytes():
            names.add("404.html")
    return names


def _folders_of(name: str) -> list[str]:
    """Innermost first."""
    return [str(parent) for parent in PurePosixPath(name).parents][:-1]


def _is_plain(site: Path, name: str) -> bool:
    """A file that lies in the site itself, and not beyond a link."""
    path = site / name
    return (
        path.is_file()
        and site.resolve() in path.resolve().parents
        and path.resolve() == site.resolve() / name
    )


def _holds_only(site: Path, ours: set[str]) -> bool:
    known = ours.union(*map(_folders_of, ours))
    return not site.is_symlink() and all(p.relative_to(site).as_posix() in known for p in site.rglob("*"))


def _in_the_way(site: Path, wanted: set[str], ours: set[str]) -> list[str]:
    """Outermost first."""
    folders = {name for path in wanted for name in _folders_of(path)}
    return sorted(
        name
        for name in folders | (wanted - ours)
        if (site / name).is_symlink()
        or ((site / name).is_file() if name in folders else (site / name).exists())
    )


def _set_aside(folder: Folder, names: Iterable[str]) -> list[Path]:
    home, moved = folder.unused("set-aside-from-site"), []
    for name in names:
        path = folder.site / name
        if path.is_symlink() or path.exists():  # else it went with its folder
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            patiently(path, partial(shutil.move, path, home / name))
            moved.append(home / name)
    return moved


def _put(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        source.replace(target)
    except OSError:  # it is on another disk, or open on Windows, where most readers let it be overwritten
        patiently(target, partial(shutil.copyfile, source, target))


def _remove(site: Path, name: str) -> bool:
    with suppress(OSError):  # no page links to it any more, and a folder that holds something stays
        (site / name).unlink()
        for parent in _folders_of(name):
            (site / parent).rmdir()
    return not (site / name).exists()
