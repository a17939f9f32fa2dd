"""What a shared library needs and defines, read without loading it. Only for 64 bits, little end first."""

import mmap
import os
import struct
from collections.abc import Iterator
from typing import NamedTuple

_DYNAMIC_SECTION, _SYMBOL_SECTION = 6, 11
_NEEDED, _RPATH, _RUNPATH = 1, 15, 29
_GLOBAL, _FUNCTION = 1, 2


class Symbol(NamedTuple):
    name: str
    is_defined: bool
    is_function: bool


class Library:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        """Raises OSError or ValueError unless it is such a library."""
        self.path = os.fspath(path)
        with open(path, "rb") as file:
            self._bytes = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        if self._bytes[:6] != b"\x7fELF\2\1" or len(self._bytes) < 64:
            raise ValueError(f"{self.path} is no shared library")
        start, size, count = struct.unpack_from("<40xQ10xHH", self._bytes)
        if start + size * count > len(self._bytes):
            raise ValueError(f"{self.path} is cut short")
        self._sections = [struct.unpack_from("<4xI16xQQI", self._bytes, start + size * at) for at in range(count)]

    def _rows(self, kind: int, layout: str) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Each row of a section, with the place of the strings that it refers to."""
        for found, start, size, link in self._sections:
            if found == kind:
                for row in struct.iter_unpack(layout, self._bytes[start : start + size]):
                    yield self._sections[link][1], row

    def _string(self, start: int) -> str:
        return os.fsdecode(self._bytes[start : self._bytes.find(b"\0", start)])

    def _entries(self, *tags: int) -> list[str]:
        rows = self._rows(_DYNAMIC_SECTION, "<qQ")
        return [self._string(strings + value) for strings, (tag, value) in rows if tag in tags]

    def needed(self) -> list[str]:
        return self._entries(_NEEDED)

    def search_folders(self) -> list[str]:
        origin = os.path.dirname(self.path)
        folders = ":".join(self._entries(_RPATH, _RUNPATH)).split(":")
        return [folder.replace("${ORIGIN}", origin).replace("$ORIGIN", origin) for folder in folders if folder]

    def symbols(self, with_weak: bool = False) -> Iterator[Symbol]:
        """Of a weak one, most users have their own copy."""
        for strings, (name, info, section) in self._rows(_SYMBOL_SECTION, "<IBxH16x"):
            if info >> 4 == _GLOBAL or with_weak:
                yield Symbol(self._string(strings + name), section != 0, info & 15 == _FUNCTION)
