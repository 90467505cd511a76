"""Sums up the results that build_ggml.py has saved, one for each source file."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import geometric_mean
from typing import Any

Result = dict[str, Any]
SLOWER = 1.02


@dataclass(frozen=True)
class Kernel:
    file: str
    name: str
    is_used: bool
    # Tandem's over the host's. There is none if the model could not read both versions.
    cycles: float | None
    host: dict[str, int]
    tandem: dict[str, int]


def working_kernels(result: Result) -> list[Kernel]:
    """Those that exist in both versions, less ggml's stubs for other chips, which only trap."""
    if "tandem" not in result:
        return []
    host, tandem = result["host"]["kernels"], result["tandem"]["kernels"]
    return [
        Kernel(result["name"], name, result["log"]["used"] == "tandem",
               entry["tandem_cycles"] / entry["host_cycles"] if entry.get("host_cycles") else None,
               host[name], tandem[name])
        for entry in result["log"]["kernels"] if host[name := entry["name"]]["ends"]
    ]


def kind_of(result: Result) -> str:
    family, is_instance, _ = result["name"].partition("-instance-")
    return str(family) if is_instance else "other"


def template_of(kernel: Kernel) -> str:
    mangled = re.match(r"_ZL?(\d+)(.*)", kernel.name)
    return mangled[2][:int(mangled[1])] if mangled else kernel.name


def mean(ratios: list[float]) -> str:
    return f"{geometric_mean(ratios):.3f}" if ratios else "-"


def table_row(label: str, results: list[Result]) -> dict[str, object]:
    kernels = [kernel for result in results for kernel in working_kernels(result)]
    cycles = [kernel.cycles for kernel in kernels if kernel.cycles]
    findings = [sum(result[version]["findings"] for result in results if version in result)
                for version in ("host", "tandem")]
    scratch = [[kernel.host["scratch"] for kernel in kernels],
               [kernel.tandem["scratch"] for kernel in kernels]]
    return {
        "Kind": label,
        "Files": len(results),
        "Kernels": sum(len(result["log"]["kernels"]) for result in results),
        "Compared": len(kernels),
        "Findings (count)": "{}, now {}".format(*findings),
        "Cycles (model)": mean(cycles),
        "Over 2% slower (model)": sum(ratio > SLOWER for ratio in cycles),
        "Instructions (count)": mean(
            [kernel.tandem["instructions"] / kernel.host["instructions"] for kernel in kernels]),
        "Kernels with scratch (count)": "{}, now {}".format(
            *(sum(map(bool, sizes)) for sizes in scratch)),
        "Scratch bytes (count)": "{}, now {}".format(*(sum(sizes) for sizes in scratch)),
    }


def print_table(built: list[Result]) -> None:
    rows = [table_row(kind, [result for result in built if kind_of(result) == kind])
            for kind in sorted(set(map(kind_of, built)))]
    rows.append(table_row("all", built))
    print(f"\n| {' | '.join(rows[0])} |\n{'| --- ' * len(rows[0])}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row.values()))} |")


def print_cycles(built: list[Result]) -> None:
    kernels = [kernel for result in built for kernel in working_kernels(result)]
    costed = [(kernel.cycles, kernel) for kernel in kernels if kernel.cycles]
    used = mean([ratio if kernel.is_used else 1 for ratio, kernel in costed])
    print(f"\nThe table is of Tandem's code in every file. With the fallbacks, cycles are {used}.")
    if len(costed) < len(kernels):
        print(f"{len(kernels) - len(costed)} of the compared kernels have no modelled cycles.")
    templates: dict[str, list[tuple[float, Kernel]]] = defaultdict(list)
    for ratio, kernel in sorted(costed, key=lambda pair: -pair[0]):
        templates[template_of(kernel)].append((ratio, kernel))
    means = {name: geometric_mean(ratio for ratio, _ in pairs) for name, pairs in templates.items()}
    print(f"With one vote for each of {len(means)} templates, they are {mean([*means.values()])}.")
    for name, pairs in templates.items():
        if slower := [(ratio, kernel) for ratio, kernel in pairs if ratio > SLOWER]:
            print(f"{name}: {means[name]:.3f}, with {len(slower)} of {len(pairs)} over 2% slower")
        for ratio, kernel in slower:
            counts = ", ".join(f"{key} {kernel.host[key]} to {kernel.tandem[key]}"
                               for key in ("instructions", "scratch"))
            note = "" if kernel.is_used else " (not used)"
            print(f"  {ratio:.3f}{note}, {counts}: {kernel.file}: {kernel.name}")


def print_times(built: list[Result]) -> None:
    total = sum(result["seconds"] for result in built)
    print(f"\nCPU time with --keep, which runs both code generators: {total:.0f} s")
    if timed := [result for result in built if "times" in result]:
        plain, ours = (sum(result["times"][key] for result in timed) for key in ("plain", "tandem"))
        print(f"CPU time with the launcher's defaults: {ours:.1f} s against {plain:.1f} s plain, "
              f"{ours / plain:.2f} times, over {len(timed)} files:")
        for result in timed:
            print("  {name}: {times[tandem]:.1f} s against {times[plain]:.1f} s".format(**result))


def print_verdicts(built: list[Result]) -> Counter[str]:
    answers = [(result["name"], name, answer) for result in built
               for name, answer in result.get("equiv", {}).items()]
    verdicts = Counter(answer["verdict"] for _, _, answer in answers)
    if answers:
        print("\nequiv (emulator): " + ", ".join(
            f"{verdicts[verdict]} {verdict}" for verdict in ("same", "different", "inconclusive")))
    for file, name, answer in answers:
        if answer["verdict"] != "same":
            print(f"{answer['verdict']}: {file}: {name}: {answer['reason']}")
    return verdicts


def print_report(results: list[Result], file_count: int) -> bool:
    """Returns whether Tandem did its job on every file that the compiler takes."""
    built = [result for result in results if "error" not in result]
    print(f"{len(built)} of {file_count} files compiled, {len(results) - len(built)} failed, "
          f"{file_count - len(results)} not tried")
    for result in results:
        if "error" in result:
            blame = "only with the launcher" if result["broken"] else "also without the launcher"
            print(f"fails {blame}: {result['name']}: {result['error']}")
    fallbacks = [result for result in built if result["log"]["used"] != "tandem"]
    print(f"{len(fallbacks)} files fell back to the host's code")
    for result in fallbacks:
        print("fallback: {name}: {log[reason]} {log[message]}".format(**result).rstrip())
    print_table(built)
    print_cycles(built)
    print_times(built)
    return not (print_verdicts(built)["different"]
                or any(result.get("broken") for result in results)
                or any(result["log"]["message"] for result in fallbacks)
                or any(result["tandem"]["findings"] for result in built if "tandem" in result))
