"""Numbers written as text, with either decimal mark."""

import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.core.errors import InputError

_PLAIN = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity|nan)$"
_SPACES = " \u00a0\u202f\u2009'’"
_GROUPED = {
    ".": rf"^[-+]?[1-9]\d{{0,2}}([,{_SPACES}]\d{{3}})+(\.\d*)?$",
    ",": rf"^[-+]?[1-9]\d{{0,2}}([.{_SPACES}]\d{{3}})+(,\d*)?$",
}
_FRACTION = {mark: re.compile(rf"[-+]?\d*[{mark}]\d+([eE][-+]?\d+)?") for mark in ".,"}
_NUMERIC = re.compile(r"[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)?|[\[(]\s*(np\.\w+\()?[-+]?\.?\d.*[\])]", re.DOTALL)
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def looks_numeric(cell: str) -> bool:
    """Whether a cell is a number, or a list of numbers."""
    return bool(_NUMERIC.fullmatch(cell.strip()))


def decimal_mark(cells: Iterable[str], source: str, delimiter: str) -> str:
    """The decimal mark that a sample of cells shows."""
    proof: dict[str, str] = {}
    doubtful: dict[str, str] = {}
    for raw in cells:
        cell = raw.strip().replace("−", "-")
        if _EITHER.fullmatch(cell):
            doubtful.setdefault(cell[-4], cell)
            continue
        for mark in ".,":
            if mark in cell and (_FRACTION[mark].fullmatch(cell) or re.match(_GROUPED[mark], cell)):
                proof.setdefault(mark, cell)
    if len(proof) == 2:
        raise InputError(
            f"{source} mixes decimal points ({proof['.']}) and decimal commas ({proof[',']}). "
            "Save it with one kind, or say which is meant with --decimal."
        )
    if proof:
        return next(iter(proof))
    if "," in doubtful or (doubtful and delimiter == ";"):
        example = doubtful.get(",") or doubtful["."]
        raise InputError(
            f"{source}: {example} could be a fraction or a number of thousands. "
            "Give the decimal mark with --decimal . or --decimal ,"
        )
    return "."


def quick_numbers(text: pa.Array, decimal: str) -> pa.Array | None:
    """The cells as numbers if every one is a tidy number or null."""
    if decimal == ",":
        if pc.any(pc.match_substring(text, ".")).as_py():
            return None
        text = pc.replace_substring(text, ",", ".")
    try:
        # A failing cast is slow, so a few cells go first.
        pc.cast(text[:16], pa.float64())
        return pc.cast(text, pa.float64())
    except pa.ArrowInvalid:
        return None


def numbers_among(text: pa.Array, decimal: str) -> pa.Array:
    """Trimmed cells as numbers, and null where they are something else."""
    wide = pc.match_substring_regex(text, "[\uff10-\uff19]")
    if pc.any(wide).as_py():
        text = pc.if_else(wide, pc.utf8_normalize(text, "NFKC"), text)
    text = pc.replace_substring(pc.replace_substring(text, "−", "-"), "∞", "inf")
    text = pc.replace_substring_regex(text, r"^(?:np\.\w+|tensor)\(([^()]*)\)$", r"\1")
    other = "," if decimal == "." else "."
    ungrouped = pc.replace_substring_regex(text, f"[{other}{_SPACES}]", "")
    text = pc.if_else(pc.match_substring_regex(text, _GROUPED[decimal]), ungrouped, text)
    foreign = pc.match_substring(text, other)
    text = pc.replace_substring(text, decimal, ".")
    numeric = pc.and_not(pc.match_substring_regex(text, _PLAIN), foreign)
    return pc.cast(pc.if_else(numeric, text, None), pa.float64())
