"""Validates plans, contracts and sessions against the schemas. Prints each problem, and exits with 1 if there is any.

Usage: validate.py SCHEMA_FOLDER FILE...

A record may have fields of a later release, but what this release writes must all be defined. So here, unlike in
the published schema, unknown fields and types are errors.
"""

import json
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

warnings.simplefilter("ignore", DeprecationWarning)  # Debian 12's jsonschema has no successor to RefResolver.

from jsonschema import Draft202012Validator, RefResolver


def close_records(definitions: dict[str, Any]) -> None:
    types = [name.removesuffix("_record") for name in definitions if name.endswith("_record")]
    definitions["record"]["properties"]["type"] = {"enum": [*types, "removed"]}
    for name, definition in definitions.items():
        if "properties" in definition and name != "record":
            definition["additionalProperties"] = False
        if name.endswith("_record"):
            definition["properties"].update(n=True, type=True)


def problems(folder: Path, files: list[Path]) -> Iterator[str]:
    schemas = {path.name: json.loads(path.read_text(encoding="utf-8")) for path in folder.glob("*.schema.json")}
    for schema in schemas.values():
        Draft202012Validator.check_schema(schema)
    close_records(schemas["session-record.schema.json"]["$defs"])
    store = {(folder / name).as_uri(): schema for name, schema in schemas.items()}
    for file in files:
        text = file.read_text(encoding="utf-8")
        is_session = file.suffix == ".twinbench"
        kind = "session-record" if is_session else "contract" if file.name.startswith("contract") else "plan"
        address = (folder / f"{kind}.schema.json").as_uri()
        validator = Draft202012Validator(store[address], resolver=RefResolver(address, store[address], store))
        for number, document in enumerate(text.split("\n")[:-1] if is_session else [text], 1):
            for error in validator.iter_errors(json.loads(document)):
                yield f"{file.name}:{number}: {'.'.join(map(str, error.absolute_path))}: {error.message[:200]}"


if __name__ == "__main__":
    found = list(problems(Path(sys.argv[1]).resolve(), [Path(name) for name in sys.argv[2:]]))
    print("\n".join(found))
    sys.exit(1 if found else 0)
