"""CSV tables as people and spreadsheets save them, with errors that name the line."""

import csv
import difflib
import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated

from pydantic import Field

from annotator.wording import count_of
from calibration.errors import InputError
from calibration.readers.files import MAX_TABLE_BYTES, Mark, read_text

MAX_WHOLE_NUMBER = 2**31 - 2
Whole = Annotated[int, Field(ge=0, le=MAX_WHOLE_NUMBER)]
HEADER_WITHIN_LINES = 50
SEPARATORS = ",;\t| "
# Not a spreadsheet's #N/A or #REF!, whose row must be refused rather than skipped.
_COMMENT = re.compile(r"#(?![A-Z#]{2}|N/A)")
_FIRST_NUMBER = re.compile(r'\s*"?\d[\d.eE+]*"? *(?:([,;\t|])| )\s*"?[-\d\N{MINUS SIGN}]')
_GROUPED_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_FORMULA = re.compile(r"['\s]*[-+=@]")


def as_text_cell(name: str) -> str:
    """With an apostrophe before a name that a spreadsheet would run as a formula."""
    return f"'{name}" if _FORMULA.match(name) else name


def whole_number(text: str) -> int | None:
    """If it is digits alone, and small enough for a frame or an id."""
    return int(text) if text.isdecimal() and len(text) <= 10 and int(text) <= MAX_WHOLE_NUMBER else None


def header_mark(*names: str) -> Mark:
    """Recognises the tables whose header has these names, each a regular expression."""
    columns = "".join(rf"(?=.*(?<!\w)(?:{name})(?!\w))" for name in names)
    return Mark((".csv", ".tsv", ".txt"), rf"(?im)^{columns}")


class CsvRows:
    """Iterating moves through the rows; the other methods read the current one.

    The header is the first line that has every required name, and its separator is the file's. Other columns are
    ignored, unless they look like a misspelling of one that would otherwise silently take its default. A format without
    a header has the required columns first, in their order. `exported` names columns that nobody types, or misspells.
    `renamed` turns a header's names into ours.
    """

    def __init__(
        self,
        path: Path,
        required: Sequence[str],
        optional: Sequence[str] = (),
        header: bool = True,
        exported: Sequence[str] = (),
        renamed: Callable[[list[str]], list[str]] = list,
    ) -> None:
        self.path, self._renamed = path, renamed
        self._lines = io.StringIO(read_text(path, MAX_TABLE_BYTES))
        self._cells: list[str] = []
        self._decimal_mark: str | None = None
        self._header = header
        self.line, self._separator, self._names = (self._find_header if header else self._find_first_row)(required)
        known = (*required, *optional, *exported)
        self._columns = {name: index for index, name in enumerate(self._names) if name in known}
        absent = [name for name in optional if name not in self._columns]
        for name in filter(None, self._names):
            if name in self._columns:
                if self._names.count(name) > 1:
                    raise self.error(f"the header has {name} twice")
            elif meant := difflib.get_close_matches(re.split(r"[\W_]", name)[0], absent, 1, 0.8):
                raise self.error(f"unknown column {name!r}; if it is {meant[0]}, name it exactly so")

    def _find_header(self, required: Sequence[str]) -> tuple[int, str, list[str]]:
        nearest: tuple[int, list[str]] = (1, list(required))
        for line, text in enumerate(islice(self._lines, HEADER_WITHIN_LINES), start=1):
            for separator in SEPARATORS:
                cells = next(csv.reader([text[:10_000].lstrip("#")], delimiter=separator, skipinitialspace=True), [])
                names = self._renamed([cell.strip().lower() for cell in cells])
                missing = [name for name in required if name not in names]
                if not missing:
                    return line, separator, names
                if len(missing) < len(nearest[1]):
                    nearest = (line, missing)
        raise InputError(
            f"the header lacks {', '.join(nearest[1])}; it must have {','.join(required)}", self.path, nearest[0]
        )

    def _find_first_row(self, names: Sequence[str]) -> tuple[int, str, list[str]]:
        start = 0
        for line, text in enumerate(islice(self._lines, HEADER_WITHIN_LINES)):
            if match := _FIRST_NUMBER.match(text):
                self._lines.seek(start)
                return line, match[1] or " ", list(names)
            start += len(text)
        raise InputError(f"there is no row of {','.join(names)}", self.path, 1)

    def __iter__(self) -> Iterator["CsvRows"]:
        header_line = self.line
        named = max(index for index, name in enumerate(self._names) if name) + 1
        length, model = (named, "the header") if self._header else (0, "a row")
        reader = csv.reader(self._lines, delimiter=self._separator, skipinitialspace=True)
        try:
            for cells in reader:
                self.line, self._cells = header_line + reader.line_num, cells
                if not "".join(cells).strip() or _COMMENT.match(cells[0]):
                    continue
                # Without a header, the first row says how long a row is.
                length = length or max(len(cells), named)
                if len(cells) < length or "".join(cells[length:]).strip():
                    guess = "is the file cut off?" if len(cells) < length else "is a comma a decimal mark?"
                    raise self.error(f"{count_of(len(cells), 'value')} where {model} has {length}; {guess}")
                yield self
        except csv.Error as error:
            raise InputError(f"not valid CSV: {error}", self.path, header_line + reader.line_num) from error

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.line)

    def __len__(self) -> int:
        """The number of values in the current row."""
        return len(self._cells)

    def text(self, name: str) -> str:
        return self._cells[self._columns[name]].strip() if name in self._columns else ""

    def number(self, name: str, default: float | None = None) -> float:
        text = self.text(name)
        if not text:
            if default is None:
                raise self.error(f"{name} is empty" + ("; is the file cut off?" if name == self._names[-1] else ""))
            return default
        return self._number(name, text)

    def share(self, name: str) -> float:
        """A number, or a percentage."""
        text = self.text(name)
        return self._number(name, text[:-1]) / 100 if text.endswith("%") else self.number(name)

    def further_numbers(self) -> list[float]:
        """Those after the named columns."""
        further = self._cells[len(self._names) :]
        return [self._number("a value", text.strip()) for text in further if text.strip()] if further else []

    def _number(self, name: str, text: str) -> float:
        try:
            value = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            raise self.error(f"{name} is {text[:40]!r}, which is not a plain number") from None
        if not math.isfinite(value):
            raise self.error(f"{name} is {text[:40]}, which is not a finite number")
        if mark := "," if "," in text else "." if "." in text else None:
            self._check_decimal_mark(name, text, mark)
        return value

    def _check_decimal_mark(self, name: str, text: str, mark: str) -> None:
        if self._decimal_mark is None:
            if mark == "," and self._separator != ";" and _GROUPED_OR_DECIMAL.fullmatch(text):
                raise self.error(f"{name} is {text}: the comma could mark decimals or thousands; use a decimal point")
            self._decimal_mark = mark
        elif mark != self._decimal_mark:
            raise self.error(f"{name} is {text}, but earlier numbers mark decimals with {self._decimal_mark!r}")

    def whole_number(self, name: str) -> int:
        text = self.text(name)
        if _GROUPED_OR_DECIMAL.fullmatch(text):
            raise self.error(f"{name} is {text}: that could mark decimals or thousands; write digits only")
        value = self.number(name)
        if not (value.is_integer() and 0 <= value <= MAX_WHOLE_NUMBER):
            raise self.error(f"{name} is {text[:40]}, but must be a whole number from 0 to {MAX_WHOLE_NUMBER}")
        return int(value)
