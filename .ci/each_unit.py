"""Runs a tool over the sources, with the flags of a configured build folder.

    each_unit.py tidy BUILD             clang-tidy on each compile unit, with the checks of .clang-tidy
    each_unit.py alone BUILD [FILE...]  the build's compiler on each source and header by itself, or on those named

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
from functools import cache
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "twinbench" / "lint"
INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)
SOURCE_FOLDERS = ("models", "ui", "app", "tests")


@dataclass
class Unit:
    source: Path
    compiler: str
    flags: list[str]


def units_of(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if any(generated in str(source) for generated in ("_autogen", "cmake_pch", "_deps", "qrc_")):
            continue
        words = shlex.split(entry["command"])
        # Only what decides how the code reads: not precompiled headers, and not the options for code generation.
        flags = [word for word in words if word.startswith(("-D", "-I", "-std=", "-fPIC"))]
        flags += [f"-isystem{path}" for flag, path in pairwise(words) if flag == "-isystem"]
        units.append(Unit(source, words[0], flags))
    return units


@cache
def includes_of(source: Path) -> list[Path]:
    """The project's own files that `source` includes directly."""
    return [ROOT / name for name in INCLUDE.findall(source.read_text()) if (ROOT / name).is_file()]


def own_files(source: Path, found: set[Path]) -> set[Path]:
    if source not in found:
        found.add(source)
        for included in includes_of(source):
            own_files(included, found)
    return found


def single_files(units: list[Unit], files: list[Path]) -> list[Unit]:
    """A unit for each file. It has the flags of the sources in its folder, or else in the nearest folder above."""
    by_place: dict[Path, Unit] = {}
    for unit in units:
        # A unity unit is a generated file that includes its sources.
        for source in [path for path in includes_of(unit.source) if path.suffix == ".cpp"] or [unit.source]:
            for place in (source.resolve(), *source.resolve().parents):
                by_place.setdefault(place, unit)
    singles = []
    for file in files:
        nearest = next(by_place[place] for place in (file, *file.parents) if place in by_place)
        singles.append(Unit(file, nearest.compiler, nearest.flags))
    return singles


def all_files() -> list[Path]:
    files = {path for name in SOURCE_FOLDERS for path in (ROOT / name).rglob("*") if path.suffix in (".h", ".cpp")}
    # Only the ThreadSanitizer build makes the canary's .moc file, and that build compiles the canary by itself anyway.
    return sorted(files - {ROOT / "tests/sanitized/race_canary.cpp"})


def command_for(tool: str, unit: Unit) -> list[str]:
    if tool == "tidy":
        own_code = f"^{re.escape(str(ROOT))}/({'|'.join(SOURCE_FOLDERS)})/"
        options = ["--quiet", f"--config-file={ROOT}/.clang-tidy", f"--header-filter={own_code}"]
        return ["clang-tidy", *options, str(unit.source), "--", "-w", *unit.flags]
    return [unit.compiler, "-fsyntax-only", "-w", *unit.flags, "-x", "c++", str(unit.source)]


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
        print(f"{unit.source} fails:\n{result.stdout}{result.stderr}", flush=True)
    return result.returncode == 0


def main() -> int:
    arguments = sys.argv[1:]
    takes_files = arguments[:1] == ["alone"]
    if len(arguments) < 2 or not (takes_files or (arguments[0] == "tidy" and len(arguments) == 2)):
        print(__doc__, file=sys.stderr)
        return 2
    tool, build = arguments[0], Path(arguments[1])
    named = [Path(name).resolve() for name in arguments[2:]]
    for needed in (build / "compile_commands.json", *named):
        if not needed.is_file():
            print(f"There is no file {needed}. Name a configured build folder, then source files.", file=sys.stderr)
            return 2
    units = units_of(build)
    if tool == "alone":
        units = single_files(units, named or all_files())
    version = subprocess.check_output([command_for(tool, units[0])[0], "--version"])
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda unit: passes(command_for(tool, unit), unit, version), units))
    print(f"{sum(results)} of {len(results)} units pass.")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
