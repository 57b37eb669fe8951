"""The code blocks of a Markdown page."""

import re
import textwrap
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

FENCE = re.compile(r" *(`{3,}|~{3,}) *(\S*)")
EXCUSE = re.compile(r" *<!-- not run: (.+) -->")
LIST_ITEM = re.compile(r" *(?:[-*]|\d+\.) +")


class Block(NamedTuple):
    page: str
    line: int  # of the first line of code, from 1
    language: str  # an indented block is "sh"
    code: str
    excuse: str  # why it is not run, from a comment just above it; else empty

    @property
    def place(self) -> str:
        return f"{self.page}:{self.line}"


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def fenced_lines(lines: list[str], fence: str) -> list[str]:
    return list(takewhile(lambda line: not line.lstrip().startswith(fence), lines))


def indented_lines(lines: list[str], depth: int) -> list[str]:
    return list(takewhile(lambda line: not line.strip() or indentation(line) >= depth, lines))


def read_blocks(root: Path, page: str) -> Iterator[Block]:
    lines = (root / page).read_text(encoding="utf-8").expandtabs(4).splitlines()
    at, margin, excuse, in_paragraph = 0, 0, "", False
    while at < len(lines):
        line = lines[at]
        if not line.strip():
            at, in_paragraph = at + 1, False
            continue
        if not in_paragraph and indentation(line) < margin:
            margin = 0  # the list has ended
        if fence := FENCE.match(line):
            code = fenced_lines(lines[at + 1 :], fence[1])
            language, first, at = fence[2], at + 2, at + len(code) + 2
        elif not in_paragraph and indentation(line) >= margin + 4:
            code = indented_lines(lines[at:], margin + 4)
            language, first, at = "sh", at + 1, at + len(code)
        else:
            item, comment = LIST_ITEM.match(line), EXCUSE.match(line)
            margin = item.end() if item else margin
            excuse = comment[1] if comment else ""
            at, in_paragraph = at + 1, not comment and not line.startswith("#")
            continue
        yield Block(page, first, language, textwrap.dedent("\n".join(code)).rstrip() + "\n", excuse)
        excuse, in_paragraph = "", False
