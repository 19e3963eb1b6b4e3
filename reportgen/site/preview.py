"""Serving the built site on this machine only."""

import functools
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from reportgen.core.errors import InputError
from reportgen.store.folder import Folder

USUAL_PORT = 8000


class _QuietHandler(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # a rebuilt site shows on reload
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged."""


def preview_server(folder: Folder, port: int | None) -> ThreadingHTTPServer:
    if not (folder.site / "index.html").is_file():
        remedy = "`reportgen rebuild`" if folder.holds_runs else "`reportgen run`"
        remedy = "`reportgen site`" if folder.warehouse.is_file() else remedy
        raise InputError(f"{folder.site}: there is no site. Build it with {remedy}, or point --out to it.")
    handler = functools.partial(_QuietHandler, directory=str(folder.site))
    try:
        return ThreadingHTTPServer(("127.0.0.1", USUAL_PORT if port is None else port), handler)
    except OSError as error:
        if port is None:
            return ThreadingHTTPServer(("127.0.0.1", 0), handler)
        raise InputError(f"--port {port}: {error.strerror}. Choose another.") from None
