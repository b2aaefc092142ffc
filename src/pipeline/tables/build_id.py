"""build_id.py OUTPUT DEPFILE ROOT FOLDER...: defines build_id() as a hash of the library's sources.

The linker's build id would not do, since a program that links the static library need not have one.
"""

import hashlib
import sys
from pathlib import Path

SOURCE_SUFFIXES = {".build", ".cpp", ".h", ".inc", ".mako", ".py"}
DIGITS = 32


def sources_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*")
                  if path.suffix in SOURCE_SUFFIXES and path.is_file()
                  and "tests" not in path.relative_to(folder).parts)


def hash_of(sources: list[Path], root: Path) -> str:
    total = hashlib.sha256()
    for path in sources:
        total.update(bytes(path.relative_to(root)) + hashlib.sha256(path.read_bytes()).digest())
    return total.hexdigest()[:DIGITS]


def escaped(path: Path) -> str:
    """As a makefile spells it."""
    return str(path).replace("$", "$$").replace(" ", r"\ ").replace("#", r"\#")


def main() -> None:
    output, depfile, root, *folders = map(Path, sys.argv[1:])
    sources = [path for folder in folders for path in sources_in(root / folder)]
    output.write_text('#include "halfpipe/cache.h"\n\n'
                      "const char* halfpipe::build_id() noexcept\n"
                      f'{{\n   return "{hash_of(sources, root)}";\n}}\n')
    depfile.write_text(f"{escaped(output)}: {' '.join(map(escaped, sources))}\n")


if __name__ == "__main__":
    main()
