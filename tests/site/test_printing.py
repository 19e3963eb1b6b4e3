"""The welded beam, as it is handed on."""

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site")]
