"""Files as text, compressed or not."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np

import mxframe as mx

#: Real edge lists shrink about tenfold. A file that would take more memory than both of these is refused.
MOST_EXPANSION, ALWAYS_ALLOWED_BYTES = 200, 128 * 2**20
#: What a line and an actor take in memory, however little they take in the file.
_LINE_BYTES, _ACTOR_BYTES = 32, 400

_BLOCK, _HEAD = 2**18, 2**13
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DAMAGED = (EOFError, OSError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def uncompressed(path: Path) -> Path:
    """The path without the ending that says how it is compressed."""
    return path.with_suffix("") if path.suffix.lower() in (*_OPENERS, ".zip") else path


def suffix_of(path: Path) -> str:
    return uncompressed(path).suffix.lower()


@contextmanager
def opened(path: Path, mode: Literal["r", "w"] = "r") -> Iterator[IO[bytes]]:
    """The file's bytes, through the compression that its name shows."""
    with ExitStack() as stack:
        stream: Any = stack.enter_context(path.open(mode + "b"))
        try:
            if path.suffix.lower() == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(stream, mode, zipfile.ZIP_DEFLATED))
                member = path.stem if mode == "w" else _only_member(archive)
                stream = stack.enter_context(archive.open(member, mode, force_zip64=True))
            elif opener := _OPENERS.get(path.suffix.lower()):
                stream = stack.enter_context(opener(stream, mode + "b"))
            yield stream
        except _DAMAGED as error:
            if mode == "w" or uncompressed(path) == path:
                raise
            raise mx.DataError(f"it cannot be decompressed: {error}") from None


def _only_member(archive: zipfile.ZipFile) -> str:
    names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
    if len(names) != 1:
        raise mx.DataError(f"the archive holds {len(names)} files, not one; unpack it first")
    return names[0]


def check_expansion(path: Path, size: int, cause: str = "expands", advice: str = "unpack it first") -> None:
    if size > max(ALWAYS_ALLOWED_BYTES, MOST_EXPANSION * path.stat().st_size):
        raise mx.LimitError(f"{path.name} {cause} to over {MOST_EXPANSION} times its size; {advice}")


def check_claim(path: Path, n_actors: int) -> None:
    """For formats in which one number can call millions of actors into being."""
    cause = f"claims {n_actors:,} actors, which would expand it"
    check_expansion(path, n_actors * _ACTOR_BYTES, cause, "leave out those that have no edge")


def byte_blocks(path: Path) -> Iterator[bytes]:
    mx.check_input(path)
    size = 0
    with opened(path) as stream:
        while block := stream.read(_BLOCK):
            size += len(block)
            check_expansion(path, size)
            yield block


def read_bytes(path: Path) -> bytes:
    return b"".join(byte_blocks(path))


def count_lines(text: bytes | memoryview) -> int:
    """Several times as fast as `bytes.count`."""
    content = np.frombuffer(text, np.uint8)
    return sum(
        int(np.count_nonzero(content[at : at + _BLOCK] == ord("\n"))) for at in range(0, len(content), _BLOCK)
    )


def read_text(path: Path, encoding: str) -> bytearray:
    """The whole text as UTF-8, with no byte-order mark and a line feed after every line."""
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except (LookupError, ValueError):
        raise mx.OptionError(
            f"unknown `encoding` {encoding!r}; usual ones are utf-8, cp1252 and utf-16"
        ) from None
    text = bytearray()

    def not_text(before: bytes | bytearray) -> mx.DataError:
        line = before.count(b"\n") + 1
        return mx.DataError(
            f"line {line}: this is not {encoding} text; give `encoding`, such as cp1252 or utf-16"
        )

    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    n_lines = 0
    try:
        for block in codecs.iterdecode(byte_blocks(path), encoding):
            text += (piece := newlines.decode(block).encode())
            n_lines += count_lines(piece)
            check_expansion(path, n_lines * _LINE_BYTES)
    except UnicodeError as error:
        read = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        raise not_text(text + read) from None
    if (at := text.find(0)) >= 0:
        raise not_text(text[:at])
    if text.startswith(codecs.BOM_UTF8):
        del text[: len(codecs.BOM_UTF8)]
    if not text.endswith(b"\n"):
        text += b"\n"
    return text


def head(path: Path) -> list[str]:
    """The first lines that are not blank, to recognise a format by; none if the file cannot be read."""
    if path.is_file():
        with suppress(mx.DataError, OSError), opened(path) as stream:
            start = stream.read(_HEAD)
            # What is left of UTF-16 is enough to reach the reader, which then asks for the encoding.
            text = start.decode("utf-8-sig", "ignore").replace("\0", "")
            lines = re.split("[\r\n]+", text, maxsplit=50)
            whole = lines[:-1] if len(lines) > 50 or (len(start) == _HEAD and len(lines) > 1) else lines
            return [line for line in map(str.strip, whole) if line]
    return []


def shown(text: object) -> str:
    """A piece of a file, short enough for a message."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(names: Any, most: int = 6) -> str:
    names = list(names)
    return ", ".join(map(shown, names[:most])) + (
        f" and {len(names) - most:,} more" if len(names) > most else ""
    )


@contextmanager
def within(place: object) -> Iterator[None]:
    """Name a side file or a part in the errors that it causes. An empty place adds nothing."""
    try:
        yield
    except mx.DataError as error:
        raise mx.DataError(f"{place}: {error}" if place else str(error)) from None
