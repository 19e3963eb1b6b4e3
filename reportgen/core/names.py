"""Safe file names for users' text, and digests that identify things."""

import hashlib
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from reportgen.core.errors import InputError

MAX_SLUG_LENGTH = 60
# MkDocs gives the first two a meaning; Windows refuses the others.
_RESERVED = re.compile(r"index|readme|con|prn|aux|nul|com\d|lpt\d")


def digest(value: object) -> str:
    """Sixteen hex digits that identify a JSON-like value."""
    text = json.dumps(value, sort_keys=True, default=lambda data: hashlib.sha256(data).hexdigest())
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def slug(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    plain = re.sub(r"[^a-z0-9]+", "-", letters)[:MAX_SLUG_LENGTH].strip("-")
    return plain if plain and not _RESERVED.fullmatch(plain) else f"{plain or 'name'}-{digest(name)[:6]}"


def distinct_slugs(names: Iterable[str]) -> dict[str, str]:
    """A slug for each name. Of names that slug alike, the plainest keeps it and the rest get a suffix."""
    alike = defaultdict(list)
    for name in sorted(set(names), key=lambda name: (name.lower() != slug(name), name)):
        alike[slug(name)].append(name)
    return {
        name: f"{shared}-{digest(name)[:6]}" if place else shared
        for shared, group in alike.items()
        for place, name in enumerate(group)
    }


def checked_names(names: object, option: str) -> tuple[str, ...]:
    if isinstance(names, str | set) or not isinstance(names, Iterable):
        raise InputError(f"{option} must be a list of names, not {names!r}.")
    titles = tuple(map(str, names))
    if len(set(titles)) < len(titles) or not all(title.strip() for title in titles):
        raise InputError(f"{option} has a blank or repeated name in {titles!r}. Give each its own.")
    return titles
