"""Runs the commands that Markdown pages show: run_page.py BUILD SCRATCH PAGE...

Each page gets a folder of its own, with build/, examples/ and utils/ in it.

- A block marked `sh` is a script.
- In a block marked `console`, commands follow "$ ". The other lines must be in the output, in
  order. Numbers and spacing may differ, and "..." stands for any text.
- `<!-- exact -->` before such a block makes its numbers count.
- `<!-- file: NAME -->` before a block saves it as a file.
- `<!-- not run: REASON -->` before a block skips it. The files of the project that the reason names
  must exist, and the flags of tandem and of the scripts in utils/ must be in their --help.
- Any other block must be a listing, in one of the languages of LISTINGS.

The README's test command is skipped, since it runs this test.
"""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BLOCK = re.compile(r"^(?: *<!-- ([^\n]*) -->\n+)? *(```+|~~~+)([^\n]*)\n(.*?)^ *\2", re.M | re.S)
LISTINGS = {"asm", "c", "cpp", "diff", "json", "llvm", "text"}
RUNS_THIS_TEST = "ninja -C build check"
BUILDS_TANDEM = re.compile(r"(\w+=\S+ )*(utils/setup.sh|\.ci/run|cmake -S \. |ninja -C build|sudo)")
SCRIPT = re.compile(r"(?:\w+=\S+ )*(?:python3 )?(utils/[\w/]+\.py)")
SUBCOMMAND = re.compile(r"(?:\w+=\S+ )*tandem (\w+)")
REPORTS_FINDINGS = re.compile(r"tandem (check|diff) ")


class Mismatch(Exception):
    pass


def commands(language: str, text: str) -> Iterator[tuple[str, list[str]]]:
    """Each command, with the lines of output that the page shows for it."""
    text = textwrap.dedent(text).replace("\\\n", "")
    if language == "sh":
        yield from ((line, []) for line in text.splitlines() if line.strip())
    elif language == "console":
        for part in re.split(r"^\$ ", text, flags=re.M)[1:]:
            command, *shown = part.splitlines()
            yield command, [line for line in shown if line.strip()]


def masked(line: str) -> str:
    return " ".join(re.sub(r"(0x[\da-f]+|\d+(\.\d+)?)( > \d+)?", "0", line).split())


def check_output(shown: list[str], output: str, exact: bool) -> None:
    plain = str.strip if exact else masked
    lines = map(plain, output.splitlines())
    for line in shown:
        pattern = ".*".join(re.escape(part.strip()) for part in plain(line).split("..."))
        if pattern != ".*" and not any(re.fullmatch(pattern, actual) for actual in lines):
            raise Mismatch(f"the output lacks '{line}':\n{output}")


def check_flags(command: str) -> None:
    """All that can be checked of a command that is not run."""

    def help_of(*words: str) -> str:
        return subprocess.run([*words, "--help"], capture_output=True, text=True).stdout

    if script := SCRIPT.match(command):
        arguments = re.split(r"[#|;&]", command.removeprefix(script[0]))[0]
        program = [sys.executable, str(ROOT / script[1])]
        usage = help_of(*program) + help_of(*program, *arguments.split()[:1])
    elif subcommand := SUBCOMMAND.match(command):
        # Later flags may be those of a compiler or a program.
        flags = re.match(r"( +-[-\w](?:'[^']*'|\S)+)*", command.removeprefix(subcommand[0]))
        arguments = flags[0] if flags else ""
        usage = help_of("tandem", subcommand[1])
    else:
        return
    for word in ["usage:", *re.findall(r"(?<= )--?[a-z][a-z-]*", arguments)]:
        if word not in usage.lower():
            raise Mismatch(f"the help lacks '{word}'")


def check_reason(reason: str) -> None:
    if not reason.strip():
        raise Mismatch("'not run' needs a reason")
    for path in re.findall(r"\b(?:test|utils)/[\w./-]*\w", reason):
        if not (ROOT / path).exists():
            raise Mismatch(f"{path} does not exist")


def run(command: str, shown: list[str], folder: Path, exact: bool) -> None:
    """Variables, functions and the working directory carry over from one command to the next."""
    state = f"'{folder}/.state'"
    save = f'trap "{{ export -p; declare -f; echo cd \\"\'\\$PWD\'\\"; }} >{state}" EXIT'
    script = f"set -a -o pipefail; . {state}; {save}\n{command}"
    done = subprocess.run(
        ["bash", "-c", script],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode not in ((0, 1) if REPORTS_FINDINGS.search(command) else (0,)):
        raise Mismatch(f"exit status {done.returncode}:\n{done.stdout}")
    check_output(shown, done.stdout, exact)


def prepare(folder: Path, build: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "build").mkdir(parents=True)
    for name in ("bin", "lib", "include", "cmake_install.cmake", "CPackConfig.cmake"):
        (folder / "build" / name).symlink_to(build / name)
    for name in ("examples", "include", "utils"):
        (folder / name).symlink_to(ROOT / name)
    (folder / ".state").write_text(f"TANDEM_BUILD='{folder}/build' HOME='{folder}'\n")


def run_page(page: Path, folder: Path) -> tuple[int, int]:
    """The numbers of commands that were run, and of failures."""
    ran = failed = 0

    @contextmanager
    def counting_failure(subject: str) -> Iterator[None]:
        nonlocal failed
        try:
            yield
        except Mismatch as error:
            failed += 1
            print(f"{page.name}: {subject}\n{error}")

    for note, _, language, text in BLOCK.findall(page.read_text()):
        if note.startswith("file: "):
            (folder / note.removeprefix("file: ")).write_text(text)
            continue
        is_skipped = note.startswith("not run:")
        with counting_failure(text.partition("\n")[0]):
            if is_skipped:
                check_reason(note.removeprefix("not run:"))
            elif language not in {"sh", "console", *LISTINGS}:
                raise Mismatch(f"a block of '{language}' is no listing, and is not marked")
        for command, shown in commands(language, text):
            with counting_failure(command):
                if is_skipped:
                    check_flags(command)
                elif command == RUNS_THIS_TEST:
                    continue
                elif SCRIPT.match(command) or BUILDS_TANDEM.match(command):
                    raise Mismatch("a test cannot run this; mark the block 'not run'")
                else:
                    ran += 1
                    run(command, shown, folder, note == "exact")
    return ran, failed


def main() -> int:
    build, scratch, *pages = (Path(os.path.abspath(word)) for word in sys.argv[1:])
    failures = 0
    for page in pages:
        prepare(scratch / page.stem, build)
        ran, failed = run_page(page, scratch / page.stem)
        print(f"{page.name}: {ran} commands, {failed} failed")
        failures += failed
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
