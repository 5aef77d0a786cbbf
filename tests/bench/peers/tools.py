"""How each tool is asked for 1,024 prompt tokens and 65 output tokens, and how its answer is read."""

import csv
import json
import random
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Setting:
    build: Path
    peers: Path
    tokenizer: Path
    folder: Path
    port: int
    trials: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def peer(self, name: str) -> str:
        return str(self.peers / name / "bin" / name)


@dataclass
class Answer:
    """The figures of the requests that the tool counted, and how many it set aside."""

    ttfts_ms: list[float]
    decode_rates: list[float]
    dropped: int = 0


@dataclass
class Tool:
    name: str
    command: Callable[[Setting], list[str]]
    read: Callable[[Setting], Answer]


def bare_command(s: Setting) -> list[str]:
    return [str(s.build / "bare_client"), str(s.port), str(s.trials)]


def bare_answer(s: Setting) -> Answer:
    rows = [[float(word) for word in line.split()] for line in (s.folder / "output").read_text().splitlines()]
    return Answer([row[0] for row in rows], [row[1] for row in rows if row[1] > 0], s.trials - len(rows))


def twinbench_command(s: Setting) -> list[str]:
    options = f"run --url {s.url} --contexts 1K --output-tokens 65 --modes uncached --trials {s.trials} --no-probe"
    return [str(s.build / "twinbench"), *options.split(), "-o", "run.twinbench"]


def twinbench_answer(s: Setting) -> Answer:
    export = [s.build / "twinbench", "export", s.folder / "run.twinbench", "--table", "trials"]
    trials = list(csv.DictReader(subprocess.check_output(export, text=True).splitlines()))
    accepted = [trial for trial in trials if trial["status"] == "accepted"]
    ttfts, rates = ([float(trial[name]) for trial in accepted if trial[name]] for name in ("ttft_ms", "decode_tps"))
    return Answer(ttfts, rates, len(trials) - len(accepted))


def benchy_command(s: Setting) -> list[str]:
    options = (
        f"--base-url {s.url}/v1 --model scripted --book-url {s.url}/book --pp 1024 --tg 65 --runs {s.trials} "
        "--exact-tg --no-cache --skip-coherence --latency-mode generation --format json --save-result run.json"
    )
    return [s.peer("llama-benchy"), *options.split(), "--tokenizer", str(s.tokenizer)]


def benchy_answer(s: Setting) -> Answer:
    run = json.loads((s.folder / "run.json").read_text())["benchmarks"][0]
    ttfts, rates = ((run[name] or {}).get("values", []) for name in ("e2e_ttft", "tg_req_throughput"))
    return Answer(ttfts, rates, s.trials - len(ttfts))


def guidellm_command(s: Setting) -> list[str]:
    options = (
        f"run --backend kind=openai_http,target={s.url},model=scripted --profile kind=synchronous "
        f"--constraint kind=max_requests,count={s.trials} --seed kind=static,value={random.getrandbits(31)} "
        "--data kind=synthetic_text,prompt_tokens=1024,output_tokens=65 --output kind=json,path=run.json "
        "--output kind=console --disable-progress"
    )
    return [s.peer("guidellm"), *options.split(), "--tokenizer", f"kind=hf_auto,model={s.tokenizer}"]


def guidellm_answer(s: Setting) -> Answer:
    requests = json.loads((s.folder / "run.json").read_text())["benchmarks"][0]["requests"]
    done = requests["successful"]
    ttfts = [request["time_to_first_token_ms"] or 0 for request in done]
    rates = [1000 / request["inter_token_latency_ms"] for request in done if request["inter_token_latency_ms"]]
    return Answer(ttfts, rates, len(requests["errored"]) + len(requests["incomplete"]))


def aiperf_command(s: Setting) -> list[str]:
    options = (
        f"profile --url {s.url} --model scripted --streaming --isl 1024 --osl 65 --concurrency 1 "
        f"--request-count {s.trials} --num-dataset-entries {s.trials + 1} --warmup-request-count 1 "
        "--extra-inputs ignore_eos:true --no-gpu-telemetry --no-server-metrics --ui none --artifact-dir run"
    )
    # Offline, it takes a tokenizer's folder for a name on the hub. So its hub is the scripted server instead.
    loopback_hub = ["env", "-u", "HF_HUB_OFFLINE", f"HF_ENDPOINT={s.url}"]
    return [*loopback_hub, s.peer("aiperf"), *options.split(), "--tokenizer", str(s.tokenizer)]


def aiperf_answer(s: Setting) -> Answer:
    records = [json.loads(line) for line in (s.folder / "run/profile_export.jsonl").read_text().splitlines()]
    measured = [record for record in records if record["metadata"]["benchmark_phase"] == "profiling"]
    done = [record["metrics"] for record in measured if not record.get("error")]
    ttfts, rates = (
        [metrics[name]["value"] for metrics in done if name in metrics]
        for name in ("time_to_first_token", "output_token_throughput_per_user")
    )
    return Answer(ttfts, rates, len(measured) - len(done))


BARE = Tool("bare socket", bare_command, bare_answer)
TWINBENCH = Tool("Twinbench", twinbench_command, twinbench_answer)
PEERS = [
    Tool("llama-benchy", benchy_command, benchy_answer),
    Tool("guidellm", guidellm_command, guidellm_answer),
    Tool("aiperf", aiperf_command, aiperf_answer),
]
