"""The site's figures and tables as files, for papers and slides."""

import csv
import io
import unicodedata
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from reportgen.core.errors import InputError, suggestion
from reportgen.narrate.exhibits import Figure, Table
from reportgen.narrate.pages import all_pages
from reportgen.present.report import Report
from reportgen.site.vega import VEGA_LITE
from reportgen.warehouse.query import spreadsheet_cell

# LaTeX has no commands for the Greek letters that look like Latin ones.
_LIKE_LATIN = {"Alpha": "A", "Beta": "B", "Epsilon": "E", "Zeta": "Z", "Eta": "H", "Iota": "I", "Kappa": "K"}
_LIKE_LATIN |= {"Mu": "M", "Nu": "N", "Omicron": "O", "Rho": "P", "Tau": "T", "Chi": "X", "omicron": "o"}


def _greek(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    name = name.title() if letter.isupper() else name.lower()
    return _LIKE_LATIN.get(name, f"$\\{name}$")


_SHRUNK_TO_FIT = r"\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
_SIGNS = {"†": "dagger", "≤": "leq", "≥": "geq", "≈": "approx", "±": "pm", "∞": "infty", "✓": "surd"}
_SIGNS |= {"ς": "varsigma", "µ": "mu", "ϵ": "epsilon", "ϕ": "phi"}
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "−": "$-$", "–": "--", "×": r"$\times$", "≠": r"$\neq$"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "★": r"$\star$", "\n": " "}
    | {letter: _greek(letter) for small in "αβγδεζηθικλμνξοπρστυφχψω" for letter in (small, small.upper())}
    | {character: f"$\\{name}$" for character, name in _SIGNS.items()}
)


def _check_known(what: str, name: str | None, known: Collection[str]) -> None:
    if name is not None and name not in known:
        raise InputError(f"The report holds no {what} {name!r}. {suggestion(name, known)}")


def mark_against(report: Report, algorithm: str) -> None:
    _check_known("algorithm", algorithm, report.algorithms)
    report.against = algorithm


def export_pages(
    report: Report, target: Path, figures: str, tables: str, algorithm: str | None, problem: str | None
) -> int:
    """Writes files such as pairs/f12/cma-es/credit.pdf, and returns their number."""
    written = 0
    _check_known("algorithm", algorithm, report.algorithms)
    _check_known("problem", problem, report.problems)
    for page in all_pages(report, algorithm, problem):
        files: dict[str, bytes] = {}
        if figures != "none":
            files |= {f"{name}.{figures}": drawn(figure, figures) for name, figure in page.figures().items()}
        if tables != "none":
            suffix, write = ("csv", as_csv) if tables == "csv" else ("tex", as_latex)
            files |= {f"{name}.{suffix}": write(table).encode() for name, table in page.tables().items()}
        for name, content in files.items():
            _write(target / page.path.removesuffix(".md") / name, content)
        written += len(files)
    return written


def export_sources(report: Report, target: Path) -> None:
    """Writes the site's MkDocs project, into a folder that is new or empty."""
    from reportgen.site.pages import generated_pages
    from reportgen.site.sources import write_sources

    try:
        if target.exists() and any(target.iterdir()):
            raise InputError(f"{target} is not empty. Give --sources a new folder.")
        write_sources(report, generated_pages(report), target)
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise InputError(f"{target}: cannot write here ({error.strerror}). Name another folder.") from None


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise InputError(f"{path}: cannot write here ({error.strerror}). Use another --to.") from None


def drawn(figure: Figure, style: str) -> bytes:
    import vl_convert

    convert: Callable[..., Any] = getattr(vl_convert, f"vegalite_to_{style}")
    image = convert(
        figure.standalone(),
        vl_version=VEGA_LITE,
        allowed_base_urls=[],
        **({"scale": 3} if style == "png" else {}),
    )
    return image.encode() if isinstance(image, str) else bytes(image)


def as_csv(table: Table) -> str:
    """The figures as the warehouse holds them, unrounded."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(spreadsheet_cell, table.rows[0]))
    writer.writerows(map(spreadsheet_cell, row.values()) for row in table.rows)
    return out.getvalue()


def as_latex(table: Table) -> str:
    """The cells as the page shows them. It needs the booktabs package, and one for a paper graphicx too."""

    def cell(text: str, bold: str) -> str:
        text, bold = text.translate(_LATEX), bold.translate(_LATEX)
        return text.replace(bold, rf"\textbf{{{bold}}}", 1) if bold else text

    header, *body = (
        " & ".join(cell(text, table.bold.get((line, column), "")) for column, text in enumerate(row)) + r" \\"
        for line, row in enumerate((table.header, *table.cells), -1)
    )
    columns = "l" + "r" * (len(table.header) - 1)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *body, r"\bottomrule"]
    tabular = "\n".join([*lines, r"\end{tabular}"])
    return f"{_SHRUNK_TO_FIT}{{%\n{tabular}}}\n" if table.for_paper else f"{tabular}\n"
