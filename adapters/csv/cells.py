"""Guards cells against spreadsheets: escapes formulas on the way out, and repairs ids on the way in."""

import re
import unicodedata

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def cell(value: object, *, guard: bool = True) -> str:
    """Format a value. With `guard`, text that a spreadsheet would run as a formula gets an apostrophe."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if guard and isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS):
        return f"'{value}"
    return str(value)


_ERROR = re.compile(r"#[A-Z/0]+[!?]|#?N/A|NaN|NULL", re.IGNORECASE)
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_GROUPED = re.compile(r"\d{1,3}([, ]\d{3})+")
_WHOLE = re.compile(r"(\d+)(\.0+)?")


def identifier(cell: str) -> str:
    """Return the id that a cell stands for: `1001.0` and `１００１` are `1001`.

    Raises ValueError, without quoting the cell, where the spreadsheet has destroyed the id.
    """
    plain = unicodedata.normalize("NFKC", cell)
    if whole := _WHOLE.fullmatch(plain):
        return whole[1]
    if _ROUNDED.fullmatch(plain) or _GROUPED.fullmatch(plain):
        raise ValueError("was saved as a formatted number: format the column as text, and fill it again")
    if _ERROR.fullmatch(plain):
        raise ValueError("holds a spreadsheet's error or missing value")
    return unicodedata.normalize("NFC", cell)
