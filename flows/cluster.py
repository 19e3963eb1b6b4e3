"""An existing Dask cluster: the checks made before any work goes to it."""

import uuid
from importlib.metadata import version
from pathlib import Path
from typing import Any

from reportgen.core.errors import InputError
from reportgen.store.folder import Folder

CONNECT_SECONDS = 10
WORKER_SECONDS = 30


def _connect(address: str) -> Any:
    try:
        import prefect_dask  # noqa: F401
        from distributed import Client
    except ImportError:
        raise InputError("--dask needs prefect-dask. Install it with: pip install prefect-dask") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}). Check the address.") from None


def check_cluster(address: str, folder: Folder) -> int:
    """Returns the number of workers."""

    # Nested, so that it travels by value to a worker that lacks reportgen.
    def inspect(token: str) -> tuple[str, bool]:
        from importlib import metadata

        try:
            installed = f"reportgen {metadata.version('reportgen')}"
        except metadata.PackageNotFoundError:
            installed = "no reportgen"
        try:
            Path(token).open("r+b").close()
        except OSError:
            return installed, False
        return installed, True

    token = folder.scratch / uuid.uuid4().hex
    token.touch()
    with _connect(address) as client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(f"The Dask scheduler at {address} has no workers. Start some first.") from None
        answers = client.run(inspect, str(token))
    for worker, (installed, sees_folder) in answers.items():
        if installed != f"reportgen {version('reportgen')}":
            raise InputError(
                f"The Dask worker {worker} has {installed}, and this is {version('reportgen')}. "
                "Install the same version on every worker."
            )
        if not sees_folder:
            raise InputError(
                f"The Dask worker {worker} cannot write to {folder.root}. "
                "Put --out on a file system that all workers share, at the same path."
            )
    return len(answers)


def check_api_reachable(address: str) -> None:
    from prefect.settings import get_current_settings

    settings = get_current_settings()
    with _connect(address) as client:
        problems = client.run(_api_problem_on_worker, settings)
    for worker, problem in problems.items():
        if problem:
            raise InputError(
                f"The Dask worker {worker} cannot reach Prefect at {settings.api.url} ({problem}). "
                "Workers on other machines need a Prefect server that they can reach: "
                "set PREFECT_API_URL to one."
            )


def _api_problem_on_worker(settings: Any) -> str | None:
    from prefect.context import SettingsContext, get_settings_context

    from .server import api_problem

    with SettingsContext(profile=get_settings_context().profile, settings=settings):
        return api_problem()


def dask_runner(address: str) -> Any:
    from prefect_dask import DaskTaskRunner

    return DaskTaskRunner(address=address)
