"""Writing a file so that a failure leaves what was there before."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from loadstone._base.errors import InputError


def checked_path(path: object) -> Path:
    """Check an argument that names a file."""
    if not isinstance(path, (str, os.PathLike)):
        raise InputError(f"a path must be text or a Path, not {type(path).__name__}")
    return Path(path).expanduser()


@contextmanager
def blaming(path: Path, temporary: Path) -> Iterator[None]:
    """Make an OSError name `path`, if it names no file or only the temporary one."""
    try:
        yield
    except OSError as error:
        if error.errno is None or error.filename not in (None, temporary, str(temporary)):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary file to write and close, which takes the place of `path` on success.

    An existing file keeps its permissions, and a symbolic link goes on pointing to it. Whatever
    keeps the file from being written is an OSError.
    """
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, f"there is no folder {target.parent}", str(path))
    if target.is_dir():
        raise IsADirectoryError(errno.EISDIR, "it is a folder, not a file", str(path))
    exists = target.exists()
    if exists and not target.is_file():
        raise OSError(errno.EINVAL, "it is a device or a pipe, not a file", str(path))
    # A rename needs permission only for the folder, and so would replace a read-only file.
    if not os.access(target.parent, os.W_OK) or (exists and not os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))

    mode = stat.S_IMODE(target.stat().st_mode) if exists else 0o666
    temporary = target.with_name(f".loadstone-{os.urandom(8).hex()}.tmp")
    with blaming(path, temporary):
        temporary.touch(mode, exist_ok=False)
        try:
            if exists:
                temporary.chmod(mode)  # This restores the bits that the umask removed.
            yield temporary
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
