"""Keeping Prefect's clients off the user's proxy, without their objective seeing any difference."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.request import getproxies_environment

_LIST = "no_proxy"  # Python's clients prefer it to NO_PROXY
_USERS_OWN = "REPORTGEN_USERS_NO_PROXY"


@contextmanager
def reached_directly(host: str) -> Iterator[None]:
    """Prefect takes this only from the environment, which a schedule's firings inherit."""
    listed = getproxies_environment().get("no")
    os.environ.setdefault(_USERS_OWN, json.dumps(os.environ.get(_LIST)))
    if listed != "*":  # which means every host only while it stands alone
        os.environ[_LIST] = ",".join(filter(None, [listed, host]))
    try:
        yield
    finally:
        restore_proxies()


def restore_proxies() -> None:
    """Also for a child process that is to run the user's code."""
    if _USERS_OWN not in os.environ:
        return
    if (own := json.loads(os.environ[_USERS_OWN])) is None:
        os.environ.pop(_LIST, None)
    else:
        os.environ[_LIST] = own
    del os.environ[_USERS_OWN]
