import os

# Before NumPy loads: the tests already run on every core.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("MKL_NUM_THREADS", "1")
# A fault in one topic is raised, here and in every process that a test starts.
os.environ.setdefault("REPORTGEN_STRICT", "1")

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def no_personal_prefect(tmp_path_factory):
    """The tests must not reach a Prefect server that the developer has configured."""
    for name in [name for name in os.environ if name.startswith("PREFECT_")]:
        del os.environ[name]
    os.environ["PREFECT_HOME"] = str(tmp_path_factory.mktemp("prefect"))


@pytest.fixture(scope="session")
def needs():
    """Skips a test for want of a tool, except in CI, which must provide it."""

    def check(found, advice):
        if not found:
            (pytest.fail if os.environ.get("REPORTGEN_ALL_TESTS") else pytest.skip)(advice)
        return found

    return check
