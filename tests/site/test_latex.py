import itertools
import shutil
import subprocess

import numpy as np
import pandas as pd

import reportgen
from reportgen.narrate.exhibits import Table
from reportgen.narrate.study_pages import HomePage
from reportgen.present.report import Report
from reportgen.site.export import as_latex, drawn
from reportgen.warehouse.connection import open_warehouse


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


def test_the_tables_and_the_diagram_of_who_won_fit_a_column(needs, tmp_path):
    pdflatex = needs(shutil.which("pdflatex"), "install texlive-latex-base and texlive-latex-recommended")
    random = np.random.default_rng(0)
    rows = [
        (f"DE_{a} & co", f"f{p}", run, a + 3 * random.random())
        for a, p, run in itertools.product(range(5), range(10), range(6))
    ]
    found = reportgen.explain(pd.DataFrame(rows, columns=["algorithm", "problem", "run", "error"]))
    with open_warehouse(found._folder.warehouse) as connection:
        home = HomePage(Report(connection))
        tables = [
            as_latex(home.tables()[name]) for name in ("means_1", "medians_1", "groups_1", "wilcoxon_1")
        ]
    (tmp_path / "diagram.pdf").write_bytes(drawn(home.figures()["critical_difference_1"], "pdf"))
    assert tables[0].count(r"\textbf{") == 10 and r"$\pm$" in tables[0]
    body = "\n\n".join([*tables, r"\noindent\includegraphics[width=\linewidth]{diagram}"])
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass[twocolumn]{{article}}\usepackage{{booktabs,graphicx}}\begin{{document}}{body}\end{{document}}",
        encoding="utf-8",
    )
    command = [pdflatex, "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0 and rb"Overfull \hbox" not in done.stdout, done.stdout
