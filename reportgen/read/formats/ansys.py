"""ANSYS Workbench's design points. Columns are headed P1, P2 and so on, and a remark above names them."""

import re
from dataclasses import replace
from pathlib import Path

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.formats import csv
from reportgen.read.formats.base import Format
from reportgen.read.parsing.table import Table
from reportgen.read.parsing.text import first_lines

_HEADER = re.compile(r'"?Name"?([,;\t])"?P[0-9]+\b(?! - )')
_PARAMETER = re.compile(r'\b(P[0-9]+) - (.+?)(?=[\s,;"]+P[0-9]+ - |[\s,;"]*$)')


def _head(path: Path, options: ReadOptions) -> tuple[int, dict[str, str]]:
    """The line of the column names, and each parameter's name by its code."""
    try:
        lines = first_lines(path, options.encoding, 20)
    except (InputError, UnicodeError):
        return 0, {}  # a binary format's file, or one that its reader will refuse
    header = next((number for number, line in enumerate(lines, 1) if _HEADER.match(line)), 0)
    remarks = (line for line in lines[:header] if line.lstrip('"').startswith("#"))
    return header, dict(found for line in remarks for found in _PARAMETER.findall(line))


def _read(path: Path, options: ReadOptions) -> Table:
    header, called = _head(path, options)
    own = list(called.values())
    titles = {code: name if own.count(name) == 1 else f"{code} - {name}" for code, name in called.items()}
    table = csv.read_table(path, replace(options, header=options.header or header or None), titles)
    table.stated = replace(table.stated, tool="ANSYS Workbench", is_design=True)
    return table


FORMAT = Format(recognises=lambda path, options: bool(_head(path, options)[1]), read=_read)
