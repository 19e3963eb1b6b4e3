"""MkDocs' hooks. They only save time: the sources give the same site without them."""

from typing import Any

from jinja2 import Environment

from reportgen.present.cache import bytecode_cache


def on_env(env: Environment, **context: Any) -> Environment:
    env.bytecode_cache = bytecode_cache()
    return env
