"""Turns the public headers into the module through which cffi calls the library.

Usage: declare.py COMPILER LIBRARY_NAME OUTPUT
"""

import re
import subprocess
import sys
from pathlib import Path

from cffi import FFI

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[1] / "src/include"


def preprocess(compiler: str) -> str:
    headers = [*sorted(INCLUDE.glob("bandwise/*.h")), HERE / "relay.h"]
    # cffi knows the standard types itself, and can't parse the system's headers.
    source = "#define __attribute__(ignored)\n" + "".join(inline(each, set()) for each in headers)
    return subprocess.check_output([compiler, "-E", "-P", "-x", "c", "-"], input=source, text=True)


def inline(header: Path, open_headers: set[Path]) -> str:
    """The header's text, with the project's own headers in place and the system's left out."""

    def replace(line: re.Match[str]) -> str:
        included = INCLUDE / line[1]
        is_needed = included.exists() and included not in open_headers
        return inline(included, open_headers) if is_needed else ""

    open_headers.add(header)
    return re.sub(r"#include <(.+)>", replace, header.read_text(encoding="utf-8"))


def main() -> None:
    compiler, library_name, output = sys.argv[1:]
    builder = FFI()
    builder.cdef(preprocess(compiler))
    builder.set_source("bandwise._declarations", None)
    builder.emit_python_code(output)
    with Path(output).open("a", encoding="utf-8") as module:
        module.write(f"LIBRARY_NAME = {library_name!r}\n")


if __name__ == "__main__":
    main()
