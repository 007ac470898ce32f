"""Writing files so that a failure leaves each of them as it was."""

import os
from collections.abc import Iterable
from contextlib import suppress

from minfsm.core.errors import InputError
from minfsm.formats.text import FilePath


def write_atomic(path: FilePath, content: str | bytes) -> None:
    write_together([(path, content)])


def write_together(files: Iterable[tuple[FilePath, str | bytes]]) -> None:
    """Write each file beside its place, and move them in only once all are complete."""
    staged: list[tuple[FilePath, str, str]] = []
    path: FilePath = ""
    try:
        for path, content in files:
            check_writable(path)
            if isinstance(content, str):
                content = content.encode(errors="backslashreplace")
            if _is_stream(path):
                with open(path, "wb") as stream:
                    stream.write(content)
                continue
            target = os.path.realpath(path)
            temporary = os.path.join(os.path.dirname(target), f".minfsm-{os.urandom(6).hex()}")
            with open(temporary, "xb") as stream:
                staged.append((path, temporary, target))
                if os.path.exists(target):
                    os.chmod(temporary, os.stat(target).st_mode)
                stream.write(content)
        for path, temporary, target in staged:  # noqa: B007 (the message names `path`)
            os.replace(temporary, target)
    except OSError as error:
        raise _cannot_write(path, error.strerror or str(error)) from None
    finally:
        for _, temporary, _ in staged:
            with suppress(FileNotFoundError):
                os.remove(temporary)


def check_writable(path: FilePath, sources: Iterable[FilePath] = ()) -> None:
    """Fail now, rather than after a long search, on a file that cannot or must not be written."""
    if _is_stream(path):
        return
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    if os.path.isdir(target):
        raise _cannot_write(path, "it is a folder")
    if not os.path.isdir(folder):
        raise _cannot_write(path, "its folder does not exist")
    if not os.access(folder, os.W_OK):
        raise _cannot_write(path, "its folder is read-only")
    if not os.path.exists(target):
        return
    if not os.access(target, os.W_OK):
        raise _cannot_write(path, "it is read-only")
    if any(os.path.exists(source) and os.path.samefile(source, target) for source in sources):
        raise _cannot_write(path, "that would overwrite the traces")


def _is_stream(path: FilePath) -> bool:
    """Whether this is a pipe or device, which must be written to and never replaced."""
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))


def _cannot_write(path: FilePath, cause: str) -> InputError:
    return InputError(f"cannot write the file: {cause}", os.fspath(path))
