# shellcheck shell=bash
# System packages, through apt or Homebrew. Sourced by the installers and the checks.

say() {
    printf '%s\n' "$*" >&2
}

has() {
    command -v "$1" >/dev/null 2>&1
}

is_mac() {
    [ "$(uname -s)" = Darwin ]
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif has sudo; then
        sudo "$@"
    else
        say "This needs root, and there is no sudo. Have an administrator run: $*"
        return 1
    fi
}

apt_offers() {
    has apt-cache && apt-cache policy "$1" 2>/dev/null | grep 'Candidate: [0-9]' >/dev/null
}

apt_install() {
    local missing=() package
    for package in "$@"; do
        if [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
            missing+=("$package")
        fi
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing with apt: ${missing[*]}"
    # One unreachable source need not keep the others' packages away.
    as_root apt-get update -qq >&2 || say "Not every package list could be fetched."
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

find_homebrew() {
    # Where it is on Apple silicon, until the user's profile says so. It goes first, as that profile would put it.
    has brew || PATH="/opt/homebrew/bin:$PATH"
    if ! has brew; then
        say "Homebrew is missing. Install it from https://brew.sh, then run this again."
        return 2
    fi
    # Homebrew would stop for a yes before each formula that has dependencies.
    export HOMEBREW_NO_ASK=1
}

brew_install() {
    local missing=() formula
    for formula in "$@"; do
        brew list --versions "$formula" >/dev/null 2>&1 || missing+=("$formula")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing with Homebrew: ${missing[*]}"
    brew install "${missing[@]}" >&2
}

install_build_tools() {
    if is_mac; then
        find_homebrew
        brew_install cmake ninja ccache qtbase qtsvg qtcharts boost nlohmann-json
        brew_install macmon || say "macmon could not be installed, so GPU clock and power will be unavailable."
    elif has apt-get; then
        apt_install g++ cmake ninja-build ccache ca-certificates qt6-base-dev qt6-svg-dev qt6-charts-dev \
            libqt6opengl6-dev qt6-qpa-plugins libgl-dev libqcustomplot-dev libboost-dev nlohmann-json3-dev zlib1g-dev \
            libopenblas0 fonts-dejavu-core openssh-client
    else
        say "There is neither apt nor Homebrew. Assuming that these are installed: a C++20 compiler, CMake, Ninja,"
        say "Qt 6 (Widgets, Network, Svg, Charts), Boost, nlohmann/json and zlib."
    fi
}

install_test_tools() {
    if is_mac; then
        brew_install poppler python
    elif has apt-get; then
        apt_install openssh-server openssl python3-venv python3-numpy python3-jsonschema poppler-utils fonts-liberation \
            fonts-wqy-microhei
    fi
}
