"""Plays agentperf-local's mini trace with that tool and with Twinbench in turn, on one llama-server.

Usage, with the Python that has agentperf-local installed: agentperf.py LLAMA_SERVER MODEL.gguf [ROUNDS]
"""

import json
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from measure import BUILD

TRACE = files("agentperf_local") / "data/replays/aa-mini-v1/traces/aa-mini-library-01.jsonl"
# It would download a vocabulary, to count each reply's text once that reply is over. Bytes do for that.
PEER = """
import sys, tiktoken
from agentperf_local.cli import main
ranks = {bytes([byte]): byte for byte in range(256)}
tiktoken.get_encoding = lambda name: tiktoken.Encoding(name, pat_str=r"(?s).", mergeable_ranks=ranks, special_tokens={})
sys.exit(main())
"""


class Play(NamedTuple):
    seconds: float
    first_prompt_tokens: int


def play_of_peer(url: str, folder: Path) -> Play:
    """With the sampling that Twinbench uses."""
    options = ["--replay", "aa-mini-v1", "--base-url", f"{url}/v1", "--model", "model", "--output-dir", str(folder)]
    options += ["--no-power", "--no-progress", "--tool-choice", "none", "--sampling", "custom", "--temperature", "0"]
    subprocess.run([sys.executable, "-c", PEER, "run", *options], check=True, capture_output=True)
    turns = [json.loads(line) for line in (folder / "turns.jsonl").read_text().splitlines()]
    seconds = sum(turn["timing"]["e2e_latency_ms"] for turn in turns) / 1000
    return Play(seconds, turns[0]["tokens"]["server_prompt_tokens"])


def play_of_twinbench(url: str, folder: Path, padding: int) -> Play:
    """Each prompt begins with `padding` more digits, which are a token each."""
    entries = [json.loads(line) for line in TRACE.read_text().splitlines()]
    for entry in entries:
        entry["messages"][0]["content"] = "7" * padding + entry["messages"][0]["content"]
    trace, session = folder / "trace.jsonl", folder / "own.twinbench"
    trace.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    options = ["--url", url, "--workload", "agent", "--trace", str(trace), "--trials", "1", "--no-probe", "--force"]
    subprocess.run([BUILD / "twinbench", "run", *options, "-o", session], check=True, capture_output=True)
    export = [BUILD / "twinbench", "export", session, "--table", "turns", "--format", "json"]
    turns = json.loads(subprocess.check_output(export))
    return Play(sum(turn["turn_ms"] for turn in turns) / 1000, turns[0]["prompt_tokens"])


def wait_until_ready(url: str) -> None:
    for _ in range(600):
        try:
            urllib.request.urlopen(f"{url}/health").close()
            return
        except OSError:
            time.sleep(0.1)
    sys.exit("llama-server did not start.")


def main(program: str, model: str, rounds: str = "9") -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    url = f"http://127.0.0.1:{port}"
    command = [program, "-m", model, "-a", "model", "-c", "8192", "-np", "1", "-t", "1", "--cache-ram", "0"]
    as_it_is, at_equal_length = [], []
    with subprocess.Popen([*command, "--port", port], stderr=subprocess.DEVNULL) as server:
        try:
            wait_until_ready(url)
            for _ in range(int(rounds)):
                with tempfile.TemporaryDirectory() as folder:
                    ours = play_of_twinbench(url, Path(folder), 0)
                    theirs = play_of_peer(url, Path(folder, "peer"))
                    # Its salt is longer than Twinbench's, and every token of a reply attends to it.
                    longer_by = max(0, theirs.first_prompt_tokens - ours.first_prompt_tokens)
                    padded = play_of_twinbench(url, Path(folder), longer_by)
                print(f"agentperf-local: {theirs}; Twinbench: {ours}; padded: {padded}", flush=True)
                as_it_is.append(ours.seconds / theirs.seconds)
                at_equal_length.append(padded.seconds / theirs.seconds)
        finally:
            server.terminate()
    for name, ratios in ("as it is", as_it_is), ("at equal length", at_equal_length):
        spread = f"from {min(ratios):.3f} to {max(ratios):.3f}"
        print(f"Twinbench ÷ agentperf-local, {name}: {statistics.median(ratios):.3f} (median; {spread})")
    return 0 if abs(statistics.median(at_equal_length) - 1) <= 0.03 else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (3, 4) else __doc__)
