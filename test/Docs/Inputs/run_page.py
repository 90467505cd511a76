"""Runs the commands that Markdown pages show: run_page.py BUILD SCRATCH PAGE...

Each page gets a folder of its own, with build/, examples/ and utils/ in it.

- A block marked `sh` is a script.
- In a block marked `console`, commands follow "$ ". The other lines must be in the output, in
  order. Numbers and spacing may differ, and "..." stands for any text.
- `<!-- exact -->` before such a block makes its numbers count.
- `<!-- file: NAME -->` before a block saves it as a file.
- `<!-- not run: REASON -->` before a block skips it.

The commands that build and test Tandem are skipped, since this test is run by them. The scripts
in utils/ take long, so only their flags are checked, against their --help.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BLOCK = re.compile(r"^(?:<!-- ([^\n]*) -->\n+)?```(\w*)\n(.*?)^```", re.M | re.S)
BUILDS_TANDEM = re.compile(r"(\w+=\S+ )*(utils/setup.sh|\.ci/run|cmake -S \. |ninja -C build|sudo)")
SCRIPT = re.compile(r"(?:\w+=\S+ )*(?:python3 )?(utils/[\w/]+\.py)")
REPORTS_FINDINGS = re.compile(r"tandem (check|diff) ")


class Mismatch(Exception):
    pass


def commands(language: str, text: str) -> Iterator[tuple[str, list[str]]]:
    """Each command, with the lines of output that the page shows for it."""
    text = text.replace("\\\n", "")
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


def check_flags(script: str, command: str) -> None:
    def help_of(*words: str) -> str:
        call = [sys.executable, str(ROOT / script), *words, "--help"]
        return subprocess.run(call, capture_output=True, text=True).stdout

    arguments = re.split(r"[#|;&]", command.partition(script)[2])[0]
    usage = help_of() + help_of(*arguments.split()[:1])
    for word in ["usage", *re.findall(r"(?<= )--?[a-z][a-z-]*", arguments)]:
        if word not in usage:
            raise Mismatch(f"the help of {script} lacks '{word}'")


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
    """The numbers of commands that were tried and that failed."""
    tried = failed = 0
    for note, language, text in BLOCK.findall(page.read_text()):
        if note.startswith("file: "):
            (folder / note.removeprefix("file: ")).write_text(text)
        if note.startswith(("file: ", "not run: ")):
            continue
        for command, shown in commands(language, text):
            if BUILDS_TANDEM.match(command):
                continue
            tried += 1
            try:
                if script := SCRIPT.match(command):
                    check_flags(script[1], command)
                else:
                    run(command, shown, folder, note == "exact")
            except Mismatch as error:
                failed += 1
                print(f"{page.name}: {command}\n{error}")
    return tried, failed


def main() -> int:
    build, scratch, *pages = (Path(os.path.abspath(word)) for word in sys.argv[1:])
    failures = 0
    for page in pages:
        prepare(scratch / page.stem, build)
        tried, failed = run_page(page, scratch / page.stem)
        print(f"{page.name}: {tried} commands, {failed} failed")
        failures += failed
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
