"""Serving the built site on this machine only."""

import functools
import io
import sys
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import urlsplit

from reportgen.core.errors import InputError
from reportgen.present.cache import SITE_SOURCES
from reportgen.store.folder import SITE_STAMP, Folder

USUAL_PORT = 8000
BUILD_ADDRESS = "/.reportgen-build"  # what an open page asks, to learn of a new site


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

    def send_head(self) -> BinaryIO | None:
        address = urlsplit(self.path).path
        if address == BUILD_ADDRESS:
            return self._send(self._build().encode(), "text/plain")
        page = Path(self.translate_path(self.path), "index.html" if address.endswith("/") else "")
        if page.suffix != ".html" or not page.is_file():
            return super().send_head()
        # Before the page is read, so that a site which arrives in between is not missed.
        about = f'data-build="{self._build()}" data-address="{BUILD_ADDRESS}"'
        script = f"<script {about}>{(SITE_SOURCES / 'renew.js').read_text(encoding='utf-8')}</script>"
        body, end, rest = page.read_bytes().rpartition(b"</body>")
        return self._send(body + (script.encode() if end else b"") + end + rest, "text/html")

    def _build(self) -> str:
        """The stamp is the last file of a site to be put in place. Empty while there is none."""
        try:
            return str(Path(self.directory, SITE_STAMP).stat().st_mtime_ns)
        except OSError:
            return ""

    def _send(self, content: bytes, kind: str) -> BinaryIO:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return io.BytesIO(content)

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
