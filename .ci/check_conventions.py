"""Checks two conventions that the compiler does not.

1. A QVERIFY holds one condition, so that a failure says which condition failed.
2. No file-local name is defined in two sources of one target. Sources are compiled in unity batches, and which of them
   share a batch changes whenever a file is added, so such a pair can break the build at any later time.

The names come from Universal Ctags.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The folders whose sources are compiled together: see twinbench_sources in CMakeLists.txt.
UNITY_TARGETS = [
    "models",
    "ui",
    "app",
    *(f"tests/{name}" for name in ("support", "models", "ui", "app", "desktop", "real", "samples")),
]
LITERAL_OR_COMMENT = re.compile(
    r"""R"(\w*)\(.*?\)\1"        # raw string
      | "(?:\\.|[^"\\\n])*"      # string
      | '(?:\\.|[^'\\\n])'       # character
      | //[^\n]* | /\*.*?\*/""",
    re.DOTALL | re.VERBOSE,
)
VERIFY = re.compile(r"\bQ(?:TRY_)?VERIFY\w*\(")


def joins_conditions(code: str, start: int) -> bool:
    """Whether the macro argument that begins at `start` has an && outside all brackets."""
    depth = 0
    for position in range(start, len(code)):
        character = code[position]
        depth += (character in "([{") - (character in ")]}")
        if depth < 0 or (depth == 0 and character == ","):
            break
        if depth == 0 and code.startswith("&&", position):
            return True
    return False


def compound_verifies() -> Iterator[str]:
    for path in sorted(path for path in (ROOT / "tests").rglob("*") if path.suffix in (".h", ".cpp")):
        # Line ends stay, so that lines can still be counted.
        code = LITERAL_OR_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), path.read_text())
        for verify in VERIFY.finditer(code):
            if joins_conditions(code, verify.end()):
                line = code.count("\n", 0, verify.start()) + 1
                yield f"{path.relative_to(ROOT)}:{line}: {verify[0]}…) joins conditions with &&. Write one for each."


def file_local_names(target: str) -> dict[str, dict[str, int]]:
    """For each name that a source of the target keeps to itself: the sources that define it, with the line."""
    sources = sorted(str(path.relative_to(ROOT)) for path in (ROOT / target).rglob("*.cpp"))
    # Classes, macros, functions, enums, structs, aliases, unions and variables.
    command = ["ctags", "--options=NONE", "--quiet", "--output-format=json", "--fields=+nf", "--kinds-C++=cdfgstuv"]
    output = subprocess.check_output([*command, "-f", "-", *sources], cwd=ROOT, text=True, stderr=subprocess.DEVNULL)
    names: dict[str, dict[str, int]] = defaultdict(dict)
    for tag in map(json.loads, output.splitlines()):
        is_member = tag.get("scopeKind", "namespace") != "namespace"
        is_constant = tag["kind"] == "variable" and re.search(r"\bconst(expr)?\b", tag["pattern"])
        is_local = tag.get("file") or "__anon" in tag.get("scope", "") or is_constant
        if is_local and not is_member and not tag["name"].startswith(("__anon", "operator")):
            names[tag["name"]].setdefault(tag["path"], tag["line"])
    return names


def repeated_names() -> Iterator[str]:
    for target in UNITY_TARGETS:
        for name, places in sorted(file_local_names(target).items()):
            if len(places) > 1:
                listed = " and ".join(f"{path}:{line}" for path, line in places.items())
                yield f"{listed} each define a file-local {name}. Rename one, or share it through a header."


def main() -> int:
    try:
        problems = [*compound_verifies(), *repeated_names()]
    except (FileNotFoundError, subprocess.CalledProcessError):
        print("Cannot run Universal Ctags with JSON output. Install the package universal-ctags.", file=sys.stderr)
        return 2
    print("\n".join(problems) or "Each QVERIFY has one condition, and file-local names are unique in each target.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
