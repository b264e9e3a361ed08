"""Gene ids that are whole numbers, saved as if they were amounts: `7105.0` or `7,105`."""

import pyarrow as pa
import pyarrow.compute as pc

from netstore.formats.table.arrays import matches
from netstore.formats.table.numbers import without_missing

_MARK = "[., '\u00a0\u202f\u2009\u2019]"
_GROUPED = rf"^[1-9]\d{{0,2}}(?:{_MARK}\d{{3}})*$"
_NUMBER = rf"^\d+(?:{_MARK}\d+)*$"
# Three zeros may be a thousand.
_ZERO_DECIMALS = r"^(?:(\d{4,})[.,]0+|([\d.,\pZ'\x{2019}]+)[.,]00?)$"
_JUDGED = 500


def without_number_format(cells: pa.ChunkedArray, are_entrez: bool) -> pa.ChunkedArray:
    """The digits alone, where the column shows that its marks are a format.

    A format applies to every cell. So beside a plain `8813`, `7,105` stays, and lists two genes.
    Ids that are not known to be Entrez's, such as masses, may have decimals: all must then be whole
    by one reading, and not have one mark each.
    """
    if not are_entrez:
        some = cells.take(pa.array(range(0, len(cells), 1 + len(cells) // _JUDGED), pa.int64()))
        if not matches(_filled(some), _NUMBER).all():
            return cells
    if not matches(cells, _MARK).any():
        return cells
    whole = cells
    if are_entrez or matches(_filled(cells), _ZERO_DECIMALS).all():
        whole = pc.replace_substring_regex(cells, _ZERO_DECIMALS, r"\1\2")
    filled = _filled(whole)
    numbers = filled.filter(matches(filled, _NUMBER)) if are_entrez else filled
    if matches(numbers, r"^\d{4}").any() or not (are_entrez or _differ_in_groups(numbers)):
        return whole
    digits = pc.replace_substring_regex(whole, _MARK, "")
    return pc.if_else(pc.match_substring_regex(whole, _GROUPED), digits, whole)


def _filled(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return without_missing(cells).drop_null()


def _differ_in_groups(cells: pa.ChunkedArray) -> bool:
    marks = pc.count_substring_regex(cells, _MARK)
    return bool(matches(cells, _GROUPED).all()) and len(pc.unique(marks)) > 1
