import json

from compat.seeded_runs import PIN, RENEW, changed, summaries

from reportgen.optimise.registry import ALGORITHMS
from reportgen.pipeline.identity import ENGINE_VERSION


def test_a_seed_gives_the_same_runs_until_the_engine_version_is_raised():
    pin, now = json.loads(PIN.read_text(encoding="utf-8")), summaries(ALGORITHMS)
    assert pin["engine_version"] == ENGINE_VERSION, f"Pin this version's runs with: {RENEW}"
    assert changed(pin["runs"], now) == [], f"Undo the change, or raise ENGINE_VERSION and run: {RENEW}"
    assert now.keys() == pin["runs"].keys(), f"Pin the new algorithm with: {RENEW}"
