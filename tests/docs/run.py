"""Runs the code in the README, the manual and each command's --help, against an install.

docs/testing.md says how each kind of block is treated.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from blocks import Block, read_blocks

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PAGES = ["README.md", "docs/*.md", "models/*.md", "tools/*/README.md"]
DATA_LANGUAGES = {"text", "csv", "json"}

# A block of commands that matches is not run, wherever it is.
EXCUSES = {
    r"\bsudo\b": "it changes the machine",
    r"tools/(quickstart|install|test|test_[a-z]+|toolchains|lint)\.sh": "CI runs it",
    r"tools/peers/run|-m peers|tools/stage_times": "it is a long measurement",
    r"\bctest\b|\btest_ops\b": "it is the test suite",
}
MODULES = {r"\.(tif|geojson|gpkg|shp)\b": "gdal", r"\.mat\b": "matlab", r"\bmpirun\b": "mpi"}
PLACEHOLDER = re.compile(r" \[-|\.\.\.| (?:[A-Z]{2,}(?:\.\w+)?)(?= |$)", re.MULTILINE)


class BlockError(Exception):
    """A block failed. The text says where and how."""


class Install:
    """An installed bandwise, and the environment of a user who has it."""

    def __init__(self, prefix: Path, work: Path) -> None:
        self.prefix = prefix
        self.command = prefix / "bin/bandwise"
        self.environment = {
            **os.environ,
            "PATH": f"{HERE / 'bin'}:{prefix / 'bin'}:{os.environ['PATH']}",
            "BANDWISE": str(self.command),
            "BANDWISE_SYSFS_ROOT": str(work / "stand-ins/sys"),
            "BANDWISE_NVML": "",
            "CMAKE_PREFIX_PATH": str(prefix),
            "PKG_CONFIG_PATH": ":".join(str(pc.parent) for pc in prefix.rglob("bandwise.pc")),
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(work / "cache")),
        }
        self.helps = dict(self.read_helps([]))

    def read_helps(self, words: list[str]) -> Iterator[tuple[str, str]]:
        text = subprocess.check_output([self.command, *words, "--help"], encoding="utf-8")
        yield " ".join(words), text
        if listing := re.search(r"^Commands:\n((?:  .*\n)+)", text, re.MULTILINE):
            for line in listing[1].splitlines():
                yield from self.read_helps([*words, line.split()[0]])

    def examples(self) -> Iterator[Block]:
        for name, text in self.helps.items():
            if "\nCommands:\n" not in text:
                yield Block(f"{name} --help", 1, "sh", text.split("\nExample:\n")[1], "")

    def missing_module(self, block: Block) -> str:
        for pattern, module in MODULES.items():
            if re.search(pattern, block.code) and not any(self.prefix.rglob(f"{module}.so")):
                return module
        return ""


def share(source: str, target: str) -> None:
    """Large files are linked: the command replaces a file rather than write into it."""
    (os.link if Path(source).stat().st_size > 100_000 else shutil.copy)(source, target)


class Reader:
    """Follows one page from top to bottom, in a folder of its own."""

    def __init__(self, install: Install, stand_ins: Path, folder: Path) -> None:
        self.install = install
        self.folder = shutil.copytree(stand_ins, folder, copy_function=share)
        (folder / ".local").symlink_to(install.prefix)
        self.environment = {
            **install.environment,
            "HOME": str(folder),
            "BANDWISE_TUNING": str(folder / "tuning.json"),
        }

    def run(self, block: Block, script: str) -> None:
        result = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if result.returncode:
            raise BlockError(f"{block.place}\n{block.code}--- gave\n{result.stdout[-3000:]}")

    def run_shell(self, block: Block) -> None:
        """Each starts in the page's folder, with the variables that earlier ones have set."""
        keep = "export -p | grep -Ev ' (PWD|OLDPWD)\\b' >~/.variables"
        self.run(block, f"set -a; touch .variables; . ./.variables; {block.code}{keep}")

    def run_c(self, block: Block, number: int) -> None:
        """A whole program runs as it is, and anything less inside a program from c/."""
        (self.folder / "block.c").write_text(block.code, encoding="utf-8")
        own = HERE / "c" / f"{Path(block.page).stem}-{number}.c"
        frame = own if own.exists() else HERE / "c/statements.c"
        source = "block.c" if "int main(" in block.code else shlex.quote(str(frame))
        self.run(
            block,
            f"cc -std=c11 -Wall -Wno-unused -Werror -I. {source} -o block -lm"
            ' $(pkg-config --cflags --libs bandwise) -Wl,-rpath,"$(pkg-config'
            ' --variable=libdir bandwise)"; ./block',
        )

    def run_python(self, blocks: list[Block], python: Path) -> None:
        """They make one script, in which each line has the number that it has on the page."""
        script = ""
        for block in blocks:
            script += "\n" * (block.line - 1 - script.count("\n")) + block.code
        (self.folder / "page.py").write_text(script, encoding="utf-8")
        self.run(blocks[0]._replace(code=""), f"{shlex.quote(str(python))} page.py")


def check_names(block: Block, install: Install) -> None:
    """What can be checked without running: its commands, options and scripts exist."""
    code = block.code.replace("\\\n", " ")
    for words in re.findall(r"(?:^|(?<!-n)[ /])bandwise ([a-z][^#\n|;&]*)", code, re.MULTILINE):
        names = [name for name in install.helps if f"{words} ".startswith(f"{name} ")]
        if not names:
            raise BlockError(f"{block.place}: there is no command in 'bandwise {words}'")
        known = re.findall(r"--?[a-z][a-z-]*", install.helps[max(names, key=len)])
        for option in re.findall(r"(?<=[ \[])--?[a-z][a-z-]*", words.split(" -- ")[0]):
            if option not in [*known, "--help"]:
                raise BlockError(f"{block.place}: bandwise {names[-1]} has no {option}")
    for script in re.findall(r"(?<![\w/])(?:tools|tests)/[\w./-]+", code):
        if not (ROOT / script).exists():
            raise BlockError(f"{block.place}: there is no {script}")


def excuse_of(block: Block) -> str:
    if block.excuse or block.language != "sh":
        return block.excuse
    if block.code.startswith("bandwise") and PLACEHOLDER.search(re.sub("#.*", "", block.code)):
        return "it is a synopsis"
    return next((why for pattern, why in EXCUSES.items() if re.search(pattern, block.code)), "")


def follow_block(block: Block, page: list[Block], reader: Reader) -> str:
    if block.language == "sh":
        check_names(block, reader.install)
    if excuse := excuse_of(block):
        return f"not run: {block.place}: {excuse}"
    if module := reader.install.missing_module(block):
        return f"skipped: {block.place} needs the {module} module"
    if block.language == "python":
        return f"left to --python: {block.place}"
    if block.language == "sh":
        reader.run_shell(block)
    elif block.language == "c":
        reader.run_c(block, [each for each in page if each.language == "c"].index(block) + 1)
    else:
        raise BlockError(f"{block.place}: give it a known language, or say why it is not run")
    return f"ran: {block.place}"


def follow(page: list[Block], reader: Reader) -> Iterator[str]:
    """Runs all but the Python, and says what became of each block of code."""
    for block in page:
        try:
            if block.language not in DATA_LANGUAGES:
                yield follow_block(block, page, reader)
        except BlockError as error:
            yield f"FAILED: {error}"


def follow_python(blocks: list[Block], reader: Reader, python: Path) -> Iterator[str]:
    chosen = [block for block in blocks if block.language == "python" and not block.excuse]
    if chosen:
        reader.run_python(chosen, python)
    yield from (f"ran: {block.place}" for block in chosen)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where bandwise is installed")
    parser.add_argument("pages", nargs="*", help="such as docs/pca.md, or 'help'; default all")
    parser.add_argument("--python", type=Path, help="run only the Python blocks, with this")
    return parser.parse_args()


def read_pages(names: list[str], install: Install) -> list[list[Block]]:
    every = [str(path.relative_to(ROOT)) for each in PAGES for path in sorted(ROOT.glob(each))]
    pages = []
    for name in names or [*every, "help"]:
        if name == "help":
            pages += [[example] for example in install.examples()]
        else:
            pages.append(list(read_blocks(ROOT, name)))
    return pages


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        install = Install(arguments.prefix.resolve(), work)
        subprocess.run(
            [HERE / "stand_ins.sh", work / "stand-ins"], env=install.environment, check=True
        )

        def outcome(number: int, blocks: list[Block]) -> list[str]:
            reader = Reader(install, work / "stand-ins", work / str(number))
            try:
                if arguments.python:
                    return list(follow_python(blocks, reader, arguments.python.absolute()))
                return list(follow(blocks, reader))
            except BlockError as error:
                return [f"FAILED: {error}"]
            finally:
                shutil.rmtree(reader.folder)

        pages = read_pages(arguments.pages, install)
        with ThreadPoolExecutor(2) as pool:
            lines = [line for page in pool.map(outcome, range(len(pages)), pages) for line in page]

    print(*sorted(lines, key=lambda line: line.split(":")[0], reverse=True), sep="\n")
    ran, failed = (sum(line.startswith(word) for line in lines) for word in ("ran", "FAILED"))
    print(f"{ran} blocks ran, and {failed} failed")
    return 1 if failed or not ran else 0


if __name__ == "__main__":
    sys.exit(main())
