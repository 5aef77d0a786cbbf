"""Checks the includes of every source file against .ci/folder-order, and that tests and docs follow that list."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ORDER_TEXT = re.sub(r"#.*\n", "", (ROOT / ".ci/folder-order").read_text())
INCLUDE = re.compile(r'^#include ["<]([^">]+)[">]', re.MULTILINE)
# The classes that act on the world, which belong to app/.
FORBIDDEN = {
    "models": {"QDir", "QFile", "QFileInfo", "QProcess", "QSaveFile", "QSettings", "QThread", "QThreadPool"},
    "ui": {"QFile", "QProcess", "QSaveFile", "QSettings", "QTcpSocket", "QThread", "QThreadPool"},
}
# Plan::absolutePath joins paths with QDir, and opens nothing.
ALLOWED = {("models/plan/plan.cpp", "QDir")}
# The folder of sources that each folder of tests mirrors.
MIRRORED = {"models": "models", "ui": "ui", "app": "app", "desktop": "app/desktop"}


def folders_in_order() -> list[str]:
    folders = []
    layer = ""
    for word in ORDER_TEXT.split():
        if word.endswith(":"):
            layer = word.removesuffix(":")
        else:
            folders.append(f"{layer}/{word}")
    # app/main.cpp may include anything.
    return [*folders, "app"]


def sources_in(folder: str) -> list[Path]:
    return sorted(path.relative_to(ROOT) for path in (ROOT / folder).rglob("*") if path.suffix in (".h", ".cpp"))


def includes_of(source: Path) -> list[str]:
    return INCLUDE.findall((ROOT / source).read_text())


def source_problems(order: list[str]) -> Iterator[str]:
    for source in sources_in("models") + sources_in("ui") + sources_in("app"):
        layer, folder = source.parts[0], str(source.parent)
        if folder not in order:
            yield f"{source}: its folder is not in .ci/folder-order."
            continue
        later = order[order.index(folder) + 1 :]
        for included in includes_of(source):
            if str(Path(included).parent) in later or included.startswith("tests/"):
                yield f"{source} includes {included}, which comes after it in .ci/folder-order."
            if Path(included).name in FORBIDDEN.get(layer, set()) and (str(source), included) not in ALLOWED:
                yield f"{source} includes {included}, but files, processes and threads belong to app/."


def test_problems(order: list[str]) -> Iterator[str]:
    higher_layers = {"models": ("ui/", "app/"), "ui": ("app/",)}
    for tests, mirrored in MIRRORED.items():
        for source in sources_in(f"tests/{tests}"):
            folder = str(Path(mirrored, *source.parent.parts[2:]))
            if not any(listed == folder or listed.startswith(folder + "/") for listed in order):
                yield f"{source}: test folders mirror the sources, and there is no {folder}."
            for included in includes_of(source):
                if included.startswith(higher_layers.get(tests, ())):
                    yield f"{source} includes {included}, which is in a higher layer than the one it tests."


def list_problems(order: list[str]) -> Iterator[str]:
    for folder in order:
        if not (ROOT / folder).is_dir():
            yield f".ci/folder-order lists {folder}, which does not exist."
    if ORDER_TEXT not in (ROOT / "docs/architecture.md").read_text():
        yield "docs/architecture.md does not show the list of .ci/folder-order as it is now."


def main() -> int:
    order = folders_in_order()
    problems = [*source_problems(order), *test_problems(order), *list_problems(order)]
    print("\n".join(problems) or f"The includes of {len(order)} folders are in order.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
