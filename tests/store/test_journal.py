import json

import numpy as np

from reportgen.problems.journal import Entry, Journal, solutions_in


def test_a_journal_of_format_2_is_replayed(tmp_path):
    path, x = tmp_path / "journal.jsonl", np.array([[0.5, 2.0]])
    Journal(path, "stop None").add(x, [Entry(3.0, [7.0], ())])
    path.write_text(json.dumps(json.loads(path.read_text())[:5]))
    assert Journal(path, "stop None").take(x[0]) == Entry(3.0, [7.0], ())
    assert not list(solutions_in(path))
