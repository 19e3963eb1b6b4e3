"""A planted driver comes through each benchmark format, and a workbook's NaN is explained."""

import zipfile

import numpy as np
import pytest

import reportgen
from reportgen.core.errors import InputError

X = np.random.default_rng(0).random((80, 3)).round(4)
X[:, 0] = np.linspace(0, 0.69, 80).round(4)
LOSS = (10 * (X[:, 0] - 0.7) ** 2).round(6)
ROWS = list(enumerate(zip(LOSS.tolist(), X.tolist(), strict=True), 1))
LOGS = {
    "Dakota": "%eval_id interface x1 x2 x3 obj_fn stress\n"
    + "".join(f"{n} NO_ID {a} {b} {c} {f} {a * b}\n" for n, (f, (a, b, c)) in ROWS),
    "COCO": "% f evaluations | g evaluations | best noise-free fitness - Fopt (0.0e+00) | x1 | x2...\n"
    + "".join(f"{n} 0 {f} {f} {f} {a} {b} {c}\n" for n, (f, (a, b, c)) in ROWS),
    "dictionaries": "loss\tparams\n"
    + "".join(f"{f}\t{ {'x1': a, 'x2': b, 'x3': c} }\n" for _, (f, (a, b, c)) in ROWS),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", LOGS)
def test_the_best_solution_and_the_driver(name, tmp_path):
    (tmp_path / "log.dat").write_text(LOGS[name])
    result = reportgen.explain(tmp_path / "log.dat")
    assert list(result.best().values()) == X[-1].tolist()
    assert result.sentences()[1].startswith("Why: Variable 1 mattered most")


def test_a_nan_in_a_workbook(frame, tmp_path, read):
    frame.loc[1, "fitness"] = 123456
    frame.to_excel(tmp_path / "whole.xlsx", index=False)

    def saved_with(cell):
        with (
            zipfile.ZipFile(tmp_path / "whole.xlsx") as old,
            zipfile.ZipFile(tmp_path / "log.xlsx", "w") as new,
        ):
            for name in old.namelist():
                new.writestr(name, old.read(name).replace(b"<v>123456</v>", cell))
        return tmp_path / "log.xlsx"

    with pytest.raises(InputError, match=r"Row 3 .*NaN.*blank"):
        read(saved_with(b"<v>NaN</v>"))
    assert read(saved_with(b"")).runs[0].failed == 1
