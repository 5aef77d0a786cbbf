#!/bin/bash
# Installs what is missing, builds Twinbench in build/ and opens its window.
#   installers/bootstrap.sh [ARGUMENT...]   the arguments go to the program
#   installers/bootstrap.sh test [OPTION...]   runs the tests; the options go to ctest
# Written for bash 3.2, which macOS ships.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=installers/packages.sh
. "$root/installers/packages.sh"
# shellcheck source=installers/servers.sh
. "$root/installers/servers.sh"
# shellcheck source=installers/launcher.sh
. "$root/installers/launcher.sh"

build() {
    local options=(-DCMAKE_BUILD_TYPE=Release)
    # A folder that is already configured keeps its generator.
    if [ ! -f "$root/build/CMakeCache.txt" ]; then
        options+=(-G Ninja)
    fi
    if has ccache; then
        options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
        export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
    fi
    if is_mac; then
        options+=("-DCMAKE_PREFIX_PATH=$(brew --prefix)")
    fi
    if [ "${CI:-}" = true ]; then
        options+=(-DTWINBENCH_WERROR=ON)
    fi
    say "Building in build/. The first build takes some minutes."
    cmake -S "$root" -B "$root/build" --log-level=WARNING "${options[@]}" >&2
    cmake --build "$root/build" --parallel "$(getconf _NPROCESSORS_ONLN)" --target "$1" >&2
}

install_build_tools
install_llama_server ||
    say "llama-server could not be installed. Twinbench can still measure servers that are running."

if [ "${1:-}" = test ]; then
    shift
    install_test_tools
    install_jsonschema || say "jsonschema could not be installed, so the tests of the schemas cannot run."
    install_ollama || say "Ollama could not be installed, so its tests cannot run."
    install_mlx || say "mlx_lm.server or its model could not be installed, so its tests cannot run."
    build all
    exec ctest --test-dir "$root/build" --output-on-failure --no-tests=error --parallel 2 "$@"
fi

if is_mac; then
    build bundle
    program=$root/build/Twinbench.app/Contents/MacOS/twinbench
else
    build twinbench
    program=$root/build/twinbench
fi
write_launcher "$program" || say "$launcher could not be written, so other machines cannot run sweeps on this one."

# Through `open`, macOS takes it for an app of its own, and not for a part of the terminal. A command needs the terminal.
if is_mac && [ $# = 0 ]; then
    exec open "$root/build/Twinbench.app"
fi
exec "$program" "$@"
