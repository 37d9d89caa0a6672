"""The ZIP file of a saved model: JSON documents, and the raw arrays that they refer to."""

import json
import math
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from loadstone._base import InputError

MANIFEST, CHECKSUMS = "manifest.json", "checksums.json"

_DTYPE = re.compile(r"\|b1|\|[iu]1|<[iuf][248]|<[mM]8\[(s|ms|us|ns)\]")
# A model refers to an array only a few times. The limit bounds memory, as each use may copy it.
_MOST_USES = 16


class NotAModelError(Exception):
    """The file is not a saved model."""


class Writer:
    """Collects arrays while the documents are being made."""

    def __init__(self, keeps_rows: bool) -> None:
        self.keeps_rows = keeps_rows
        self.sizes: dict[str, int] = {}
        self._arrays: list[tuple[NDArray[Any], dict[str, Any]]] = []
        self._by_start: dict[tuple[Any, ...], list[int]] = {}
        self._uses: Counter[int] = Counter()

    def array(self, values: NDArray[Any]) -> dict[str, Any]:
        """Return the reference to an array. Equal arrays share a member, up to its limit."""
        dtype, shape = values.dtype.newbyteorder("<").str, list(values.shape)
        similar = self._by_start.setdefault((dtype, *shape, values.flat[:64].tobytes()), [])
        for number in similar:
            stored = self._arrays[number][0]
            is_usable = self._uses[number] < _MOST_USES
            if is_usable and (stored is values or stored.tobytes() == values.tobytes()):
                break
        else:
            similar.append(number := len(self._arrays))
            reference = {"member": f"arrays/{number}", "dtype": dtype, "shape": shape}
            self._arrays.append((values, reference))
        self._uses[number] += 1
        return self._arrays[number][1]

    def write(self, file: IO[bytes], documents: dict[str, Any]) -> None:
        """Write the documents, in order, then the arrays and the checksums, all without dates."""
        with zipfile.ZipFile(file, "w") as archive:
            for name, document in documents.items():
                archive.writestr(zipfile.ZipInfo(name), json.dumps(document, allow_nan=False))
            for values, reference in self._arrays:
                cells = np.ascontiguousarray(values, reference["dtype"]).reshape(-1).view(np.uint8)
                archive.writestr(zipfile.ZipInfo(reference["member"]), cells.data)
            checksums = {member.filename: member.CRC for member in archive.infolist()}
            archive.writestr(zipfile.ZipInfo(CHECKSUMS), json.dumps(checksums))


class Reader:
    """Reads a saved model's members, and raises ValueError or the like if one is invalid."""

    def __init__(self, archive: zipfile.ZipFile, file_size: int) -> None:
        if MANIFEST not in archive.namelist():
            raise NotAModelError
        if archive.getinfo(MANIFEST).compress_type == zipfile.ZIP_DEFLATED:
            with archive.open(MANIFEST) as manifest:  # Many other formats have such a member.
                if b'"loadstone"' not in manifest.read(4096):
                    raise NotAModelError
        if sum(member.compress_size for member in archive.infolist()) > file_size:
            raise ValueError("its members claim more bytes than it has")
        if len(set(archive.namelist())) < len(archive.namelist()):
            raise ValueError("two members have the same name")
        self.is_as_saved = False
        """Whether checksums show that the file is unaltered, so that its numbers are sound."""
        self._archive = archive
        self._members: dict[str, bytes] = {}
        self._uses: Counter[str] = Counter()
        self._sizes: dict[str, int] = {}

    def document(self, name: str) -> Any:
        """Parse a JSON member."""
        return json.loads(self._member(name))

    def array(self, reference: Any) -> NDArray[Any]:
        """Return a read-only array over a member's bytes."""
        shape, cells = reference["shape"], self._member(reference["member"])
        self._uses[reference["member"]] += 1
        if self._uses[reference["member"]] > _MOST_USES:
            raise ValueError("an array is named too many times")
        if len(shape) not in (1, 2):
            raise ValueError("an array is neither a vector nor a matrix")
        if not _DTYPE.fullmatch(reference["dtype"]):
            raise ValueError(f"an array has the type {reference['dtype']!r:.20}")
        dtype = np.dtype(reference["dtype"])
        if min(shape) < 0 or math.prod(shape) * dtype.itemsize != len(cells):
            raise ValueError("an array's shape does not match its size")
        return np.require(np.frombuffer(cells, dtype), dtype.newbyteorder("="), "A").reshape(shape)

    def check_size(self, dimension: str, size: int) -> None:
        """Check a size against every other one of the same name."""
        if self._sizes.setdefault(dimension, size) != size:
            raise ValueError("its sizes disagree")

    def size(self, dimension: str) -> int:
        """Return a size that has been seen."""
        return self._sizes[dimension]

    def verify_checksums(self, are_promised: bool) -> None:
        """Compare the members with their CRCs when saved, if the file lists those.

        The ZIP's own CRCs show only damage, as a program that rewrites a member renews its CRC.
        """
        if not are_promised and CHECKSUMS not in self._archive.namelist():
            return
        saved = self.document(CHECKSUMS)
        for member in self._archive.infolist():
            is_exempt = member.filename == CHECKSUMS or member.is_dir()
            if not is_exempt and saved.get(member.filename) != member.CRC:
                raise ValueError(f"{member.filename} was altered after it was saved")
        self.is_as_saved = True

    def check_unread(self) -> None:
        """Read the members that nothing asked for, as that checks their CRCs."""
        for name in self._archive.namelist():
            self._member(name)

    def _member(self, name: str) -> bytes:
        if name not in self._members:
            if self._archive.getinfo(name).compress_type != zipfile.ZIP_STORED:
                raise ValueError("it has compressed members")
            self._members[name] = self._archive.read(name)
        return self._members[name]


@contextmanager
def reading(file: IO[bytes], name: str) -> Iterator[Reader]:
    """Open a saved model. Any error while it is read becomes an InputError about the file."""
    start, size = file.read(30 + len(MANIFEST)), file.seek(0, 2)
    # Every saved model begins with a member's header, of 30 bytes and then the manifest's name.
    begins_as_ours = b"PK\3\4".startswith(start[:4]) and MANIFEST.encode().startswith(start[30:])
    if begins_as_ours and not zipfile.is_zipfile(file):
        raise InputError(f"{name} is truncated: it ends after {size:,} bytes")
    try:
        if not zipfile.is_zipfile(file):
            raise NotAModelError
        with zipfile.ZipFile(file) as archive:
            if begins_as_ours and MANIFEST not in archive.namelist():
                raise ValueError("its directory lacks the manifest")
            yield Reader(archive, size)
    except NotAModelError:
        raise InputError(f"{name} is not a loadstone model") from None
    except (InputError, MemoryError):
        raise
    except Exception as error:  # ZIP, JSON, NumPy and pandas each raise their own types.
        kind = "" if type(error) is ValueError else f"{type(error).__name__}: "
        raise InputError(f"{name} is corrupted: {kind}{error!s:.200}") from None
