"""Files as text: standard input, gzip, byte-order marks, line ends and the limits on size."""

import io
import os
import sys
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

import webencodings

from minfsm.core.errors import InputError

FilePath = str | os.PathLike[str]

STANDARD_INPUT = "-"
MAX_BYTES = 2 << 30
MAX_LINE = 256 << 20
# A gzip file may always expand to FREE_EXPANSION bytes, and further within MAX_EXPANSION times.
FREE_EXPANSION = 128 << 20
MAX_EXPANSION = 200

_CHUNK = 1 << 16


def file_name(path: FilePath) -> str:
    """The name that messages give the file."""
    return "<stdin>" if path == STANDARD_INPUT else os.fspath(path)


def read_text(path: FilePath, encoding: str | None = None) -> str:
    """The file's text, never blank, with every line end as a line feed."""
    file = file_name(path)
    text = _decode(_read_bytes(path, file), encoding or "utf-8", file)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text or text.isspace():
        raise InputError("the file is empty", file)
    _check_line_lengths(text, file)
    return text


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def lines_of(text: str) -> Iterator[str]:
    """The lines with their line feeds, without a second copy of a large text."""
    return chain.from_iterable(map(io.StringIO, _whole_line_chunks(text)))


def _whole_line_chunks(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + _CHUNK) + 1 or len(text)
        yield text[start:end]
        start = end


def _read_bytes(path: FilePath, file: str) -> bytes:
    too_large = InputError(f"the file is larger than the limit of {MAX_BYTES >> 30} GiB", file)
    try:
        if path == STANDARD_INPUT:
            data = _read_at_most(sys.stdin.buffer, MAX_BYTES, too_large)
        else:
            with open(path, "rb") as stream:
                if os.fstat(stream.fileno()).st_size > MAX_BYTES:
                    raise too_large
                data = _read_at_most(stream, MAX_BYTES, too_large)
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror or error}", file) from None
    return _expand(data, file) if data.startswith(b"\x1f\x8b") else data


def _read_at_most(stream: BinaryIO | io.BufferedIOBase, limit: int, refusal: InputError) -> bytes:
    data = io.BytesIO()
    while chunk := stream.read(_CHUNK):
        data.write(chunk)
        if data.tell() > limit:
            raise refusal
    return data.getvalue()


def _expand(data: bytes, file: str) -> bytes:
    import gzip
    import zlib

    limit = min(MAX_BYTES, max(FREE_EXPANSION, MAX_EXPANSION * len(data)))
    refusal = InputError(
        f"the gzip data expands past the limit of {limit >> 20:,} MiB for a file of this size", file
    )
    try:
        return _read_at_most(gzip.GzipFile(fileobj=io.BytesIO(data)), limit, refusal)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"the gzip data is damaged: {error}", file) from None


def _decode(data: bytes, encoding: str, file: str) -> str:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError("this is a workbook or zip archive; save the sheet as CSV UTF-8", file)
    try:
        text: str = webencodings.decode(data, encoding, errors="strict")[0]
    except LookupError:
        raise InputError(f"there is no encoding named {encoding!r}") from None
    except UnicodeDecodeError as error:
        raise InputError(
            f"byte 0x{error.object[error.start]:02x} is not {error.encoding.upper()} text: the "
            "file is binary or has another encoding. Save it as UTF-8, or name the encoding of "
            "traces, as in --encoding windows-1252",
            file,
            error.object.count(b"\n", 0, error.start) + 1,
        ) from None
    if "\0" in text:
        raise InputError(
            "a NUL byte: the file is binary, or UTF-16 with no byte-order mark; save it as UTF-8",
            file,
            line_at(text, text.index("\0")),
        )
    return text


def _check_line_lengths(text: str, file: str) -> None:
    start = 0
    while len(text) - start > MAX_LINE:
        end = text.rfind("\n", start, start + MAX_LINE + 1)
        if end < 0:
            cause = f"the line is longer than the limit of {MAX_LINE:,} characters"
            raise InputError(cause, file, line_at(text, start))
        start = end + 1
