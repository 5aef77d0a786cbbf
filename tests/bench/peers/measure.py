"""Runs one tool against one case of the scripted server. Linux only: it reads /proc."""

import os
import re
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from tools import Answer, Setting, Tool

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "twinbench"


@dataclass
class Run:
    answer: Answer
    failed: bool
    output: str
    cpu_s: float
    wall_s: float
    peak_mib: float


def cases() -> list[str]:
    return subprocess.check_output([BUILD / "case_server"], text=True).splitlines()


def tree_mib(pid: int) -> float:
    """Proportional set size, so that pages which a tool's processes share count once."""
    try:
        own = re.search(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)
        children = [word for path in Path(f"/proc/{pid}/task").glob("*/children") for word in path.read_text().split()]
    except OSError:
        return 0
    return (int(own[1]) / 1024 if own else 0) + sum(tree_mib(int(child)) for child in children)


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_tool(tool: Tool, setting: Setting, watch_memory: bool) -> Run:
    home = str(setting.folder)
    environment = {"PATH": os.environ["PATH"], "HOME": home, "TWINBENCH_HOME": home, "TWINBENCH_PORTS": "none"}
    environment |= {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "LANG": "C.UTF-8", "COLUMNS": "200"}
    cpu_before, began, peak_mib = children_cpu_s(), time.monotonic(), 0.0
    with (setting.folder / "output").open("w") as output:
        process = subprocess.Popen(tool.command(setting), cwd=home, env=environment, stdout=output, stderr=output)
        while watch_memory and process.poll() is None:
            peak_mib = max(peak_mib, tree_mib(process.pid))
            time.sleep(0.05)
        failed = process.wait() != 0
    cpu_s, wall_s = children_cpu_s() - cpu_before, time.monotonic() - began
    try:
        answer = tool.read(setting)
    except (OSError, LookupError):
        # Only a tool that says it failed may leave no result.
        if not failed:
            raise
        answer = Answer([], [])
    return Run(answer, failed, (setting.folder / "output").read_text(), cpu_s, wall_s, peak_mib)


def measure(tool: Tool, case: str, trials: int, watch_memory: bool = False) -> Run:
    command = [BUILD / "case_server", case, ROOT / "LICENSE"]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        port = int(server.stdout.readline())
        setting = Setting(BUILD, CACHE / "peers", CACHE / "mlx-test-model", Path(folder), port, trials)
        return run_tool(tool, setting, watch_memory)
