#!/bin/bash
# Runs the installers' macOS branch on a copy of them, with stand-ins for uname, Homebrew and CMake that note their
# arguments.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
checkout="$work/a checkout"
mkdir -p "$work/bin" "$checkout/build"
cp -R "$root/installers" "$root/CMakeLists.txt" "$checkout/"

stand_in() {
    printf '#!/bin/bash\necho "%s $*" >>"%s/calls"\n%s\n' "$(basename "$1")" "$work" "${2:-}" >"$1"
    chmod +x "$1"
}

expect() {
    if ! grep -qF -- "$1" "${2:-$work/calls}"; then
        echo "Expected '$1' in:" >&2
        cat "${2:-$work/calls}" >&2
        exit 1
    fi
}

stand_in "$work/bin/uname" 'echo Darwin'
stand_in "$work/bin/cmake"
stand_in "$work/bin/git" 'echo 0123abc'
stand_in "$checkout/build/twinbench"
stand_in "$work/bin/brew" "case \$1 in
    --prefix) echo /opt/homebrew ;;
    --repository) echo '$work/tap' ;;
    tap-new) mkdir -p '$work/tap/Formula' ;;
    list) [ \"\$3\" = cmake ] ;;
esac"
export PATH="$work/bin:/usr/bin:/bin" HOME=$work CI=''

"$checkout/installers/bootstrap.sh" run 'my plan.json' 2>"$work/said"
expect 'Installing with Homebrew: ninja ccache qtbase qtsvg qtcharts boost nlohmann-json' "$work/said"
expect 'brew install ninja ccache qtbase'
expect 'brew install macmon'
command -v llama-server >/dev/null || expect 'brew install llama.cpp'
expect '-DCMAKE_PREFIX_PATH=/opt/homebrew'
expect 'twinbench run my plan.json'

"$checkout/installers/macos/brew_install.sh" >/dev/null
expect 'brew install --build-from-source local/twinbench/twinbench'
expect "url \"file://$checkout\", using: :git, revision: \"0123abc\"" "$work/tap/Formula/twinbench.rb"
expect 'version "0.' "$work/tap/Formula/twinbench.rb"
echo "The macOS branch of the installers asks for what it should."
