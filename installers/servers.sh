# shellcheck shell=bash
# Inference servers and Python packages. What the system lacks goes into the user's cache folder, where Twinbench looks.
# Sourced by bootstrap.sh, after packages.sh.

if is_mac; then
    tools=$HOME/Library/Caches/twinbench
else
    tools=${XDG_CACHE_HOME:-$HOME/.cache}/twinbench
fi

# conda_install PACKAGE PROGRAM: conda-forge's CPU build.
conda_install() {
    local manager
    [ ! -x "$tools/$1/bin/$2" ] || return 0
    for manager in micromamba mamba conda; do
        if has "$manager"; then
            say "Installing conda-forge's $1 into $tools/$1"
            rm -rf "${tools:?}/$1"
            "$manager" create -y -q -p "$tools/$1" --override-channels -c conda-forge "$1=*=cpu*" >&2 && return 0
        fi
    done
    return 1
}

# pip_install FOLDER PACKAGE...: into a Python environment of their own.
pip_install() {
    local folder=$tools/$1 python=python3
    shift
    # Apple's Python can come first on PATH, and is too old for a current mlx-lm.
    if is_mac; then
        python=$(brew --prefix)/bin/python3
    fi
    say "Installing $* from PyPI into $folder"
    "$python" -m venv --clear "$folder" && "$folder/bin/pip" install -q "$@" >&2
}

install_llama_server() {
    if has llama-server || [ -x "$tools/llama.cpp/bin/llama-server" ]; then
        return 0
    elif is_mac; then
        brew_install llama.cpp && return 0
    elif apt_offers llama.cpp; then
        apt_install llama.cpp && return 0
    fi
    conda_install llama.cpp llama-server
}

install_ollama() {
    if has ollama; then
        return 0
    elif is_mac; then
        brew_install ollama
    else
        conda_install ollama ollama
    fi
}

# apt has it as a system package. The tests use its RefResolver, which is deprecated and so may go in version 5.
install_jsonschema() {
    if is_mac && [ ! -x "$tools/jsonschema/bin/jsonschema" ]; then
        pip_install jsonschema 'jsonschema<5'
    fi
}

install_mlx() {
    local model=HuggingFaceTB/SmolLM2-135M-Instruct backend='mlx[cpu]'
    if is_mac; then
        backend=mlx
    fi
    [ -x "$tools/mlx/bin/mlx_lm.server" ] || pip_install mlx "$backend" mlx-lm || return 1
    [ ! -f "$tools/mlx-test-model/model.safetensors" ] || return 0
    say "Downloading $model (270 MB) into $tools/mlx-test-model"
    "$tools/mlx/bin/python" -c 'import sys, huggingface_hub as hub
hub.snapshot_download(sys.argv[1], local_dir=sys.argv[2], allow_patterns=["*.json", "model.safetensors"])' \
        "$model" "$tools/mlx-test-model" >&2
}
