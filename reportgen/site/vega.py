"""The script that draws the charts."""

from contextlib import suppress
from importlib.metadata import version

from platformdirs import user_cache_path

from reportgen.store.atomic import write_bytes

VEGA_LITE = "6.4"


def vega_bundle() -> bytes:
    """Vega, Vega-Lite and vega-embed, so that the site needs no network. Making it takes seconds."""
    cached = user_cache_path("reportgen") / f"vega-{VEGA_LITE}-{version('vl-convert-python')}.js"
    with suppress(OSError):
        return cached.read_bytes()

    import vl_convert

    bundle = vl_convert.javascript_bundle(vl_version=VEGA_LITE).encode()  # type: ignore[call-arg]
    with suppress(OSError):
        write_bytes(cached, bundle)
    return bundle
