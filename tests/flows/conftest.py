import os
import subprocess
import sys

import httpx
import pytest

SERVE = """
import sys
from reportgen.flows.server import prefect_server
with prefect_server() as server:
    print(server.api_url, server.credentials, flush=True)
    sys.stdin.read()
"""


class Prefect:
    def __init__(self, url, credentials):
        self.settings = {
            "PREFECT_API_URL": url,
            "PREFECT_API_AUTH_STRING": credentials,
            "no_proxy": "127.0.0.1",
        }
        self._client = httpx.Client(
            base_url=url, auth=tuple(credentials.split(":")), trust_env=False, timeout=60
        )

    @property
    def environment(self):
        return os.environ | self.settings

    def _flow_run(self, title):
        runs = self._client.post("/flow_runs/filter", json={"sort": "START_TIME_DESC"}).json()
        return next(run for run in runs if run["parameters"] == {"study": title})

    def tasks(self, title):
        chosen = {"flow_runs": {"id": {"any_": [self._flow_run(title)["id"]]}}}
        return self._client.post("/task_runs/filter", json=chosen).json()

    def states(self, title):
        """Of the study's last flow run, and of its tasks by name."""
        tasks = {task["name"]: task["state_name"] for task in self.tasks(title)}
        return self._flow_run(title)["state_name"], tasks


@pytest.fixture(scope="session")
def prefect():
    """One real server, for the tests that are not about starting or stopping it."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", SERVE], text=True, **pipes) as process:
        yield Prefect(*process.stdout.readline().split())
