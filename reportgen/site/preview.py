"""Serving the built site on this machine only."""

import functools
import sys
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from reportgen.core.errors import InputError
from reportgen.store.folder import Folder

USUAL_PORT = 8000


class _Server(ThreadingHTTPServer):
    def server_bind(self) -> None:
        # On Windows, SO_REUSEADDR would let two servers share a port.
        self.allow_reuse_address = sys.platform != "win32"
        super().server_bind()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # which is a browser leaving a page
            super().handle_error(request, client_address)


class _QuietHandler(SimpleHTTPRequestHandler):
    # Windows takes these from its registry, where they are often wrong.
    extensions_map = {  # noqa: RUF012
        ".html": "text/html",
        ".css": "text/css",
        ".js": "text/javascript",
        ".svg": "image/svg+xml",
    }

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # a rebuilt site shows on reload
        super().end_headers()

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        if code == HTTPStatus.NOT_FOUND and (page := Path(self.directory, "404.html")).is_file():
            self.error_message_format = page.read_text(encoding="utf-8").replace("%", "%%")
        super().send_error(code, message, explain)

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged."""


def preview_server(folder: Folder, port: int | None) -> ThreadingHTTPServer:
    if not (folder.site / "index.html").is_file():
        remedy = "`reportgen rebuild`" if folder.holds_runs else "`reportgen run`"
        remedy = "`reportgen site`" if folder.warehouse.is_file() else remedy
        raise InputError(f"{folder.site}: there is no site. Build it with {remedy}, or point --out to it.")
    handler = functools.partial(_QuietHandler, directory=str(folder.site))
    try:
        return _Server(("127.0.0.1", USUAL_PORT if port is None else port), handler)
    except OSError as error:
        if port is None:
            return _Server(("127.0.0.1", 0), handler)
        raise InputError(f"--port {port}: {error.strerror}. Choose another.") from None
