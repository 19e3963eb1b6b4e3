"""Filling an empty cache on a spare core while the analysis runs, for the sake of a user's first site."""

from contextlib import AbstractContextManager

from reportgen.present.cache import cache_folder
from reportgen.site.helpers import helping, spare_cores

_MARK = "warm"


def warming() -> AbstractContextManager[None]:
    is_cold = cache_folder().is_dir() and not (cache_folder() / _MARK).exists()
    return helping(min(spare_cores(), int(is_cold)), __name__)


def help_out() -> None:
    from reportgen.narrate.page import environment
    from reportgen.site.build import vega_bundle

    for name in sorted(environment().list_templates(["j2"]), reverse=True):  # the opening needs the topics'
        environment().get_template(name)
    vega_bundle()
    (cache_folder() / _MARK).touch()
