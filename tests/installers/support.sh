# shellcheck shell=bash
# What the installers' tests share. Each test is a function named test_*, and gets an empty folder $work.

# shellcheck disable=SC2034 # The tests use it.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# stand_in PATH [COMMANDS]: a program that notes its name and arguments in $work/calls, and then runs the commands.
stand_in() {
    mkdir -p "$(dirname "$1")"
    printf '#!/bin/bash\necho "%s $*" >>"%s/calls"\n%s\n' "$(basename "$1")" "$work" "${2:-}" >"$1"
    chmod +x "$1"
}

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

# expect TEXT [FILE]
expect() {
    grep -qF -- "$1" "${2:-$work/calls}" || fail "Expected '$1' in:" "$(cat "${2:-$work/calls}")"
}

# expect_no TEXT [FILE]
expect_no() {
    local text
    text=$(cat "${2:-$work/calls}")
    [[ $text != *"$1"* ]] || fail "Did not expect '$1' in:" "$text"
}

# exits_with CODE COMMAND...: what the command prints goes to $work/said.
exits_with() {
    local expected=$1 code=0
    shift
    "$@" >"$work/said" 2>&1 || code=$?
    [ "$code" = "$expected" ] || fail "Expected exit code $expected, not $code, from: $*" "$(cat "$work/said")"
}

run_tests() {
    local name code failed=0
    folders=$(cd "$(mktemp -d)" && pwd -P)
    trap 'rm -rf "$folders"' EXIT
    for name in $(compgen -A function test_); do
        work=$folders/$name
        mkdir "$work"
        : >"$work/calls"
        # Not in a condition, where bash would let the test carry on after a failed command.
        set +e
        (
            set -e
            set_up
            "$name"
        )
        code=$?
        set -e
        if [ $code = 0 ]; then
            echo "PASS $name"
        else
            echo "FAIL $name"
            failed=1
        fi
    done
    return $failed
}
