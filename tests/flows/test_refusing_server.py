"""A configured Prefect server that refuses the login."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

START = "from reportgen.flows.server import prefect_server\nwith prefect_server(): pass"


class Refusing(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_error(401)

    do_POST = do_GET


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "remedy"),
    [("variable", "or unset PREFECT_API_URL"), ("profile", "profile 'work' with"), ("file", "folder's .env")],
)
def test_the_remedy_names_the_login_and_where_the_address_is_set(tmp_path, source, remedy):
    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/api"
        environment = os.environ | {"PREFECT_HOME": str(tmp_path), "no_proxy": "127.0.0.1"}
        if source == "variable":
            environment["PREFECT_API_URL"] = url
        elif source == "profile":
            profiles = f'active = "work"\n[profiles.work]\nPREFECT_API_URL = "{url}"'
            (tmp_path / "profiles.toml").write_text(profiles)
        else:
            (tmp_path / ".env").write_text(f"PREFECT_API_URL={url}")
        result = subprocess.run(
            [sys.executable, "-c", START], env=environment, cwd=tmp_path, capture_output=True, text=True
        )
        server.shutdown()
    said = result.stderr.splitlines()[-1]
    assert "refuses the login" in said and "PREFECT_API_AUTH_STRING" in said and remedy in said
