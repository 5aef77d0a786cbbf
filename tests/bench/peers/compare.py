"""Prints Twinbench beside its peers: `timing`, `cases`, or by default both. Exits 1 if a target is missed.

`cost` is the part of `timing` that needs no peer: Twinbench beside the bare socket.
"""

import re
import sys
from dataclasses import dataclass
from statistics import median

from measure import Run, cases, measure
from tools import BARE, PEERS, TWINBENCH, Tool

TOOLS = [BARE, TWINBENCH, *PEERS]
TRUE_TTFT_MS = 200
TRUE_DECODE_TPS = 200
TOLERANCE = 0.05
# A peer's warning. guidellm lists its warnings under a heading, and warns of its own data generation whenever TTFT is
# short, which says nothing of the server.
PEER_WARNING = re.compile(r"(?i:warn)(?!ings \()|ERROR|⚠ (?!mean generation delay)")
# Twinbench's headings end in their code. Those about the machine say nothing of the server either.
OWN_WARNING = re.compile(r"^\S.* \((?!machine-|memory-|thermal)[a-z-]+\)$")


@dataclass
class Cost:
    ttft_error_ms: float
    decode_error_percent: float
    cpu_s: float
    peak_mib: float
    first_result_s: float


def print_row(label: str, cells: list[str]) -> None:
    print(f"{label:<38}" + "".join(f"{cell:>16}" for cell in cells), flush=True)


def check(target: str, value: float, limit: float) -> bool:
    print(f"{'ok' if value <= limit else 'MISSED':<7}{target}: {value:.3g} (at most {limit:.3g})")
    return value <= limit


def cost_of(runs: list[Run], single: Run) -> Cost:
    ttfts = [ttft for run in runs for ttft in run.answer.ttfts_ms]
    rates = [rate for run in runs for rate in run.answer.decode_rates]
    if not ttfts or any(run.failed for run in [*runs, single]):
        sys.exit(f"A tool failed on the faultless server:\n{runs[0].output}")
    return Cost(
        median(abs(ttft - TRUE_TTFT_MS) for ttft in ttfts),
        median(abs(rate / TRUE_DECODE_TPS - 1) * 100 for rate in rates),
        median(run.cpu_s for run in runs),
        single.peak_mib,
        single.wall_s,
    )


def print_costs(tools: list[Tool]) -> list[Cost]:
    # In turns, so that all see the same machine. Watching memory disturbs a tool, so it has a run of its own.
    turns = [[measure(tool, "faultless", 20) for tool in tools] for _ in range(3)]
    singles = [measure(tool, "faultless", 1, watch_memory=True) for tool in tools]
    costs = [cost_of([turn[index] for turn in turns], single) for index, single in enumerate(singles)]
    print_row("", [tool.name for tool in tools])
    print_row("TTFT error, median of 60, ms", [f"{cost.ttft_error_ms:.3f}" for cost in costs])
    print_row("Decode error, median of 60, %", [f"{cost.decode_error_percent:.3f}" for cost in costs])
    print_row("CPU time for 20 trials, s", [f"{cost.cpu_s:.3f}" for cost in costs])
    print_row("Peak memory, MiB", [f"{cost.peak_mib:.0f}" for cost in costs])
    print_row("Launch to the result of one trial, s", [f"{cost.first_result_s:.1f}" for cost in costs])
    return costs


def check_against_bare_socket(bare: Cost, ours: Cost) -> bool:
    return all(
        [
            check("TTFT beyond the bare socket's, ms", ours.ttft_error_ms - bare.ttft_error_ms, 0.1),
            check("CPU time ÷ the bare socket's", ours.cpu_s / bare.cpu_s, 2),
            check("Peak memory, MiB", ours.peak_mib, 25),
        ]
    )


def compare_cost() -> bool:
    return check_against_bare_socket(*print_costs([BARE, TWINBENCH]))


def compare_timing() -> bool:
    bare, ours, *peers = print_costs(TOOLS)
    best_error_ms = min(peer.ttft_error_ms for peer in peers)
    beats_peers = check("TTFT error ÷ the best peer's", ours.ttft_error_ms / best_error_ms, 1 / 3)
    return check_against_bare_socket(bare, ours) and beats_peers


def warnings_of(tool: Tool, run: Run) -> set[str]:
    warning = OWN_WARNING if tool is TWINBENCH else PEER_WARNING
    return {re.sub(r"[^a-zA-Z]", "", line) for line in run.output.splitlines() if warning.search(line)}


def outcome_of(tool: Tool, run: Run, faultless: Run) -> str:
    figures = [(run.answer.ttfts_ms, TRUE_TTFT_MS), (run.answer.decode_rates, TRUE_DECODE_TPS)]
    if all(values and abs(median(values) / truth - 1) <= TOLERANCE for values, truth in figures):
        return "right"
    flagged = run.failed or run.answer.dropped > 0 or warnings_of(tool, run) - warnings_of(tool, faultless)
    return "flagged" if flagged else "SILENTLY WRONG"


def compare_cases() -> bool:
    print_row("", [tool.name for tool in TOOLS])
    faultless: list[Run] = []
    silent = 0
    for case in cases():
        runs = [measure(tool, case, 3) for tool in TOOLS]
        faultless = faultless or runs
        outcomes = [outcome_of(tool, run, usual) for tool, run, usual in zip(TOOLS, runs, faultless)]
        silent += outcomes[TOOLS.index(TWINBENCH)] == "SILENTLY WRONG"
        print_row(case, outcomes)
    return check("Cases that Twinbench got wrong in silence", silent, 0)


if __name__ == "__main__":
    parts = {"cost": compare_cost, "timing": compare_timing, "cases": compare_cases}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    results = [parts[name]() for name in sys.argv[1:] or ["timing", "cases"]]
    sys.exit(0 if all(results) else 1)
