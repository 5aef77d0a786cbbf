#!/bin/bash
# Runs the installers' macOS branch on a copy of them, with stand-ins for Homebrew, CMake and the system's tools.
# Nothing that is installed on this machine shows through, so the result is the same on a real Mac.
set -euo pipefail
# shellcheck source=tests/installers/support.sh
. "$(dirname "$0")/support.sh"

# A Mac with a new Homebrew, which has only CMake and is not on PATH.
set_up() {
    checkout="$work/Ann's checkout"
    prefix=$work/homebrew
    app=$checkout/build/Twinbench.app
    tools=$work/home/Library/Caches/twinbench
    launcher=$work/home/.local/bin/twinbench
    mkdir -p "$checkout/ui" "$work/system" "$prefix/Cellar/cmake"
    cp -R "$root/installers" "$root/CMakeLists.txt" "$checkout/"
    cp "$root/ui/qcustomplot.cmake" "$checkout/ui/"
    sed "s|/opt/homebrew|$prefix|g" "$root/installers/packages.sh" >"$checkout/installers/packages.sh"

    local name
    for name in basename cat chmod cp dirname getconf grep ln mkdir rm sed; do
        ln -s "$(command -v $name)" "$work/system/"
    done
    stand_in "$work/system/uname" 'echo Darwin'
    stand_in "$work/system/git" 'echo 0123abc'
    stand_in "$work/system/open"
    stand_in "$work/system/python3" "echo \"Apple's Python was used\" >>'$work/calls'; exit 1"
    stand_in "$prefix/bin/cmake"
    stand_in "$prefix/bin/ctest"
    stand_in "$app/Contents/MacOS/twinbench" "printf '[%s]' \"\$0\" \"\$@\"; [ \"\${1:-}\" != fail ] || exit 3"

    stand_in "$work/bottles/llama.cpp/llama-server"
    stand_in "$work/bottles/python/python3" "mkdir -p \"\$4/bin\"; cp '$work/pip' \"\$4/bin/\"; cp '$work/pip' \"\$4/bin/python\""
    stand_in "$work/pip" "case \$* in
        *jsonschema*) cp \"\$0\" \"\$(dirname \"\$0\")/jsonschema\" ;;
        *mlx-lm) cp \"\$0\" \"\$(dirname \"\$0\")/mlx_lm.server\" ;;
    esac"
    stand_in "$prefix/bin/brew" "case \$1 in
        --prefix) echo '$prefix' ;;
        --repository) echo '$work/tap' ;;
        tap-new) mkdir -p '$work/tap/Formula' ;;
        list) [ -d '$prefix/Cellar/'\"\$3\" ] ;;
        install | reinstall)
            [ -n \"\${HOMEBREW_NO_ASK:-}\" ] || { echo 'Do you want to proceed? [y/n]'; exit 1; }
            [ ! -f '$work/refusal' ] || { cat '$work/refusal' >&2; exit 1; }
            for name in \"\${@:2}\"; do
                mkdir -p '$prefix/Cellar/'\"\$name\"
                [ ! -d '$work/bottles/'\"\$name\" ] || cp '$work/bottles/'\"\$name\"/* '$prefix/bin/'
            done ;;
    esac"
    unset HOMEBREW_NO_ASK
    export PATH=$work/system HOME=$work/home CI=''
}

bootstrap() {
    "$checkout/installers/bootstrap.sh" "$@"
}

brew_install() {
    "$checkout/installers/macos/brew_install.sh"
}

test_the_first_run_installs_without_questions_and_opens_the_bundle() {
    exits_with 0 bootstrap
    expect 'Installing with Homebrew: ninja ccache qtbase qtsvg qtcharts boost nlohmann-json' "$work/said"
    expect 'brew install ninja ccache qtbase'
    expect 'brew install macmon'
    expect 'brew install llama.cpp'
    expect "-DCMAKE_PREFIX_PATH=$prefix"
    expect '--target bundle'
    expect "open $app"
}

test_a_second_run_installs_and_writes_nothing() {
    exits_with 0 bootstrap
    : >"$work/calls"
    exits_with 0 bootstrap
    expect_no 'brew install'
    expect_no 'Writing' "$work/said"
}

test_a_command_runs_in_the_terminal_with_its_exit_code() {
    exits_with 0 bootstrap run 'my plan.json'
    expect "[$app/Contents/MacOS/twinbench][run][my plan.json]" "$work/said"
    expect_no 'open '
    exits_with 3 bootstrap fail
}

test_homebrew_goes_before_the_system_when_it_is_not_on_path() {
    stand_in "$work/system/cmake" 'exit 1'
    exits_with 0 bootstrap
}

test_a_homebrew_on_path_is_the_only_one_used() {
    mkdir "$work/other"
    cp "$prefix/bin/brew" "$prefix/bin/cmake" "$work/other/"
    stand_in "$prefix/bin/llama-server"
    PATH=$PATH:$work/other
    exits_with 0 bootstrap
    expect 'brew install llama.cpp'
}

test_a_missing_homebrew_is_named() {
    rm "$prefix/bin/brew"
    exits_with 2 bootstrap
    expect 'https://brew.sh' "$work/said"
    exits_with 2 brew_install
    expect 'https://brew.sh' "$work/said"
}

test_a_refusal_by_homebrew_is_shown_and_nothing_is_built() {
    echo 'Please brew unlink qt@5 before continuing.' >"$work/refusal"
    exits_with 1 bootstrap
    expect 'brew unlink qt@5' "$work/said"
    expect_no 'cmake -S'
}

test_python_packages_get_homebrews_python_even_behind_apples() {
    PATH=$PATH:$prefix/bin
    exits_with 0 bootstrap test --label-exclude real
    expect_no "Apple's Python"
    expect "python3 -m venv --clear $tools/mlx"
    expect 'pip install -q mlx mlx-lm'
    expect "python3 -m venv --clear $tools/jsonschema"
    expect 'pip install -q jsonschema<5'
    expect '--target all'
    expect '--parallel 2 --label-exclude real'
    : >"$work/calls"
    exits_with 0 bootstrap test
    expect_no 'pip install'
}

test_ssh_finds_the_bundle_after_a_plain_bootstrap() {
    exits_with 0 bootstrap
    # shellcheck disable=SC2016
    expect '$HOME/.local/bin' "$root/app/process/ssh.cpp"
    PATH=$HOME/.local/bin:$PATH
    exits_with 0 twinbench remote 'two words'
    expect "[$app/Contents/MacOS/twinbench][remote][two words]" "$work/said"
}

test_a_deleted_checkout_counts_as_not_installed() {
    exits_with 0 bootstrap
    rm -r "$checkout"
    exits_with 127 "$launcher" remote
    expect 'Run installers/bootstrap.sh again' "$work/said"
}

test_the_launcher_follows_a_moved_checkout() {
    exits_with 0 bootstrap
    cp -R "$checkout" "$work/moved"
    checkout=$work/moved
    exits_with 0 bootstrap
    exits_with 0 "$launcher"
    expect "[$work/moved/build/" "$work/said"
}

test_the_users_own_command_is_left_alone() {
    stand_in "$launcher" 'echo mine'
    exits_with 0 bootstrap
    exits_with 0 brew_install
    exits_with 0 "$launcher"
    expect mine "$work/said"

    rm "$launcher"
    ln -s "$work/unmounted" "$launcher"
    exits_with 0 bootstrap
    [ ! -e "$work/unmounted" ] || fail 'The launcher was written through a link.'
}

test_a_launcher_that_cannot_be_written_does_not_stop_the_window() {
    mkdir -p "$HOME"
    : >"$HOME/.local"
    exits_with 0 bootstrap
    expect 'could not be written' "$work/said"
    expect "open $app"
}

test_the_formula_is_filled_in_and_replaces_the_launcher() {
    local formula=$work/tap/Formula/twinbench.rb
    exits_with 0 bootstrap
    exits_with 0 brew_install
    expect 'brew install --build-from-source local/twinbench/twinbench'
    expect "url \"file://$checkout\", using: :git, revision: \"0123abc\"" "$formula"
    expect 'version "0.' "$formula"
    expect 'url "https://www.qcustomplot.com/' "$formula"
    expect 'mirror "https://web.archive.org/' "$formula"
    grep -qE '^ +sha256 "[0-9a-f]{64}"$' "$formula" || fail 'The formula has no hash.'
    expect_no '"@' "$formula"
    expect 'ln -sfn "#{opt_prefix}/Twinbench.app" /Applications/' "$formula"
    [ ! -e "$launcher" ] || fail "The launcher would hide Homebrew's twinbench from ssh."
    exits_with 0 brew_install
    expect 'brew reinstall --build-from-source'
}

run_tests
