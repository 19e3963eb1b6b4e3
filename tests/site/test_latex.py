import shutil
import subprocess

from reportgen.narrate.exhibits import Table
from reportgen.site.export import as_latex


def test_a_table_of_awkward_text_compiles(needs, tmp_path):
    pdflatex = needs(shutil.which("pdflatex"), "install texlive-latex-base and texlive-latex-recommended")
    cells = [
        ["αβγδεζηθικλμνξοπρστυφχψω", "ΑΒΓΔΩ µ"],
        ["[1] ★ †", "−1 × 2 ≠ ≤"],
        ["* Büche", r"&%$#_{}\~^|<>"],
    ]
    table = as_latex(Table([], ["λ", "Gap"], cells))
    assert r"$\lambda$ & Gap" in table
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{table}\end{{document}}",
        encoding="utf-8",
    )
    command = [pdflatex, "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout
