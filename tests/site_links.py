import functools
import re


def dangling(site):
    """The links within a site that lead to no file, or to no anchor in it."""

    @functools.cache
    def source(path):
        return path.read_text(encoding="utf-8") if path.is_file() else None

    broken = set()
    for page in site.rglob("*.html"):
        for name, anchor in re.findall(r'<a [^>]*href="([^":#]*)#?([^":]*)"', source(page)):
            target = source((page.parent / name).resolve() if name else page)
            if target is None or (anchor and f'id="{anchor}"' not in target):
                broken.add(f"{name.rpartition('/')[2]}#{anchor}")
    return sorted(broken)
