"""Runs a clang tool over every compile unit of a configured build folder.

    each_unit.py tidy BUILD     clang-tidy, with the checks of .clang-tidy
    each_unit.py libcxx BUILD   clang++ with libc++, the nearest thing to Apple's compiler

A unit that passed is not run again until it, a header of the project that it includes, or the tool changes.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "twinbench" / "lint"
INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)


@dataclass
class Unit:
    source: Path
    flags: list[str]


def units_of(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if any(generated in str(source) for generated in ("_autogen", "cmake_pch", "_deps", "qrc_")):
            continue
        words = shlex.split(entry["command"])
        # Only what decides how the code reads: GCC's precompiled headers and code options mean nothing to clang.
        flags = [word for word in words if word.startswith(("-D", "-I", "-std=", "-fPIC"))]
        flags += [f"-isystem{path}" for flag, path in pairwise(words) if flag == "-isystem"]
        units.append(Unit(source, flags))
    return units


def own_files(source: Path, found: set[Path]) -> set[Path]:
    if source.is_file() and source not in found:
        found.add(source)
        for name in INCLUDE.findall(source.read_text()):
            own_files(ROOT / name, found)
    return found


def command_for(tool: str, unit: Unit) -> list[str]:
    if tool == "tidy":
        own_code = f"^{re.escape(str(ROOT))}/(app|ui|models|tests)/"
        options = ["--quiet", f"--config-file={ROOT}/.clang-tidy", f"--header-filter={own_code}"]
        return ["clang-tidy", *options, str(unit.source), "--", "-w", *unit.flags]
    warnings = ["-Wall", "-Wextra", "-Werror", "-Wno-missing-field-initializers"]
    return ["clang++", "-stdlib=libc++", "-fsyntax-only", *warnings, *unit.flags, str(unit.source)]


def passes(command: list[str], unit: Unit, version: bytes) -> bool:
    digest = hashlib.sha256(version + shlex.join(command).encode() + (ROOT / ".clang-tidy").read_bytes())
    for path in sorted(own_files(unit.source, set())):
        digest.update(path.read_bytes())
    mark = PASSED / digest.hexdigest()
    if mark.exists():
        return True
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        mark.touch()
    else:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    if len(sys.argv) != 3 or sys.argv[1] not in ("tidy", "libcxx"):
        print(__doc__, file=sys.stderr)
        return 2
    tool = sys.argv[1]
    units = units_of(Path(sys.argv[2]))
    version = subprocess.check_output([command_for(tool, units[0])[0], "--version"])
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda unit: passes(command_for(tool, unit), unit, version), units))
    print(f"{sum(results)} of {len(results)} units pass.")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
