#!/bin/bash
# Tries what no test could try without a Mac, and prints one report that is fit to paste in public.
# Usage: first_check.sh [MLX_MODEL_FOLDER]. It works in a temporary folder, so your sessions and settings stay as they are.
set -uo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
mlx_model=${1:-}

program=${TWINBENCH_PROGRAM:-$root/build/twinbench}
[ -x "$program" ] || program=$(command -v twinbench) || {
    echo "Twinbench is not built yet. Run installers/bootstrap.sh first." >&2
    exit 2
}
if [ -n "$mlx_model" ] && [ ! -f "$mlx_model/config.json" ]; then
    echo "$mlx_model is not an MLX model: it has no config.json. Name the model's folder, or none." >&2
    exit 2
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export TWINBENCH_HOME=$work TWINBENCH_PORTS=none
failed=""

# A step that fails does not end the check, since the later ones tell something too.
step() {
    local title=$1 began=$SECONDS code=0
    shift
    printf '\n== %s\n' "$title"
    "$@" 2>&1 || code=$?
    echo "-- exit $code after $((SECONDS - began)) s"
    [ "$code" = 0 ] || failed="$failed; $title"
}

versions() {
    uname -srm
    if [ "$(uname)" = Darwin ]; then
        sw_vers
        clang --version | head -1
        brew list --versions qtbase llama.cpp macmon
    fi
    "$program" --version
}

sweep() {
    local name=$1
    shift
    "$program" run --no-probe --machine mac --contexts 256 --trials 2 --output-tokens 17 -o "$work/$name.twinbench" "$@"
}

offload() {
    grep -oE '"(gpu_layers|layers|tensors_on_cpu|offload_untold|gpu_memory_bytes)":[a-z0-9]+' "$work/llama.twinbench" | sort -u
    local on_gpu
    on_gpu=$(sed -n 's/.*"gpu_layers":\([0-9]*\).*/\1/p' "$work/llama.twinbench" | head -1)
    grep -qE "\"layers\":${on_gpu:-none}[,}]" "$work/llama.twinbench"
}

pictures() {
    for format in png pdf; do
        "$program" export "$work/llama.twinbench" -o "$work/figure.$format" || return
        echo "$format: $(($(wc -c <"$work/figure.$format"))) bytes"
    done
}

report() {
    step "Versions" versions
    step "Tools and raw readings" "$program" doctor
    step "Hardware check" "$program" probe --machine mac
    step "llama-server: warm, cold and 8 streams" sweep llama --model reference:small:Q4_0 --modes uncached,cached,cold-start --concurrency 1,8
    step "What ran on the GPU" offload
    step "Pictures" pictures
    [ -z "$mlx_model" ] || step "mlx_lm.server: 16 streams" sweep mlx --model "$mlx_model" --modes uncached --concurrency 1,16
    printf '\n== Done after %s s. Steps that did not exit with 0: %s\n' "$SECONDS" "$([ -n "$failed" ] && echo "${failed#; }" || echo none)"
    [ -z "$failed" ]
}

# A home folder's name is its owner's.
report | while IFS= read -r line; do
    line=${line//"$work"/(temporary)}
    printf '%s\n' "${line//"$HOME"\//(home)/}"
done
