#!/bin/bash
# macos_cmake.sh [CMAKE]: runs the CMake files that only a Mac uses, in a small project with a stand-in for codesign.
set -euo pipefail
# shellcheck source=tests/installers/support.sh
. "$(dirname "$0")/support.sh"
cmake=${1:-cmake}

set_up() {
    project="$work/a checkout"
    build=$project/build
    contents=$build/Twinbench.app/Contents
    mkdir -p "$project/installers" "$project/resources" "$work/bin"
    cp -R "$root/installers/macos" "$project/installers/"
    cp -R "$root/resources/icons" "$project/resources/"
    cp "$root/LICENSE" "$project/"
    stand_in "$work/bin/codesign" "[ ! -f '$work/refusal' ]"
    PATH=$work/bin:$PATH
}

# configure_bundle [OPTION...]
configure_bundle() {
    echo 'int main() { return 7; }' >"$project/main.cpp"
    echo 'include(macos/bundle.cmake)' >"$project/installers/CMakeLists.txt"
    cat >"$project/CMakeLists.txt" <<'CMAKE'
cmake_minimum_required(VERSION 3.21)
project(Twinbench VERSION 1.2.3 LANGUAGES CXX)
add_executable(twinbench main.cpp)
add_subdirectory(installers)
CMAKE
    exits_with 0 "$cmake" -S "$project" -B "$build" -G Ninja "$@"
}

make_bundle() {
    "$cmake" --build "$build" --target bundle
}

test_the_bundle_is_whole_and_signed_and_the_plain_program_stays() {
    configure_bundle
    exits_with 0 make_bundle
    exits_with 7 "$contents/MacOS/twinbench"
    exits_with 7 "$build/twinbench"
    cmp "$contents/Resources/twinbench.icns" "$root/resources/icons/twinbench.icns"
    expect '<string>1.2.3<' "$contents/Info.plist"
    expect_no '@' "$contents/Info.plist"
    expect "codesign --force --deep --sign - $build/Twinbench.app"
}

test_the_bundle_is_made_again_only_after_a_change_or_a_failure() {
    configure_bundle
    exits_with 0 make_bundle
    : >"$work/calls"
    exits_with 0 "$cmake" "$build"
    exits_with 0 make_bundle
    expect_no codesign

    echo 'int main() { return 8; }' >"$project/main.cpp"
    : >"$work/refusal"
    exits_with 1 make_bundle
    rm "$work/refusal"
    : >"$work/calls"
    exits_with 0 make_bundle
    expect 'codesign --verify'
    exits_with 8 "$contents/MacOS/twinbench"
}

test_the_oldest_macos_follows_qt_and_the_deployment_target() {
    local key='<key>LSMinimumSystemVersion</key><string>' plist=$build/installers/Info.plist
    configure_bundle -DQT_SUPPORTED_MIN_MACOS_VERSION=13 -DCMAKE_OSX_DEPLOYMENT_TARGET=
    expect "${key}13.3<" "$plist"
    configure_bundle -DQT_SUPPORTED_MIN_MACOS_VERSION=14.4
    expect "${key}14.4<" "$plist"
    configure_bundle -DCMAKE_OSX_DEPLOYMENT_TARGET=15.0
    expect "${key}15.0<" "$plist"
}

# check_qt COMPILER VERSION QT
check_qt() {
    "$cmake" "-DCMAKE_CXX_COMPILER_ID=$1" "-DCMAKE_CXX_COMPILER_VERSION=$2" "-DQt6_VERSION=$3" \
        -P "$root/installers/macos/check_qt.cmake"
}

test_a_qt_that_xcode_cannot_compile_is_refused_with_the_remedy() {
    exits_with 1 check_qt AppleClang 21.0.0 6.11.0
    expect 'brew upgrade qtbase qtsvg qtcharts' "$work/said"
    exits_with 0 check_qt AppleClang 21.0.0 6.11.1
    exits_with 0 check_qt AppleClang 17.0.0 6.9.3
    exits_with 0 check_qt Clang 22.1.0 6.4.2
}

# fetch_qcustomplot SITE MIRROR: with these files of the test's server in place of the two addresses, and the hash of good.tar.
fetch_qcustomplot() {
    local hash
    hash=$("$cmake" -E sha256sum "$work/good.tar")
    sed -e "s|^set(qcustomplot_url .*|set(qcustomplot_url http://127.0.0.1:$port/$1)|" \
        -e "s|^set(qcustomplot_mirror .*|set(qcustomplot_mirror http://127.0.0.1:$port/$2)|" \
        -e "s|^set(qcustomplot_sha256 .*|set(qcustomplot_sha256 ${hash%% *})|" \
        -e '/^FetchContent_MakeAvailable/q' "$root/ui/qcustomplot.cmake" >"$project/qcustomplot.cmake"
    expect_no https: "$project/qcustomplot.cmake"
    printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(Twinbench NONE)' 'include(qcustomplot.cmake)' \
        >"$project/CMakeLists.txt"
    rm -rf "$build"
    no_proxy=127.0.0.1 "$cmake" -S "$project" -B "$build" -G Ninja -DCMAKE_DISABLE_FIND_PACKAGE_QCustomPlotQt6=ON
}

test_qcustomplot_comes_from_the_mirror_but_only_with_the_right_hash() {
    local kind
    cd "$work"
    for kind in good other; do
        echo $kind >qcustomplot.h
        "$cmake" -E tar cf $kind.tar qcustomplot.h
    done
    mkfifo started
    python3 -c 'import http.server, socketserver
server = socketserver.TCPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
print(server.server_address[1], flush=True)
server.serve_forever()' >started 2>server.log &
    server=$!
    trap 'kill $server' EXIT
    read -r port <started

    for kind in absent other; do
        exits_with 0 fetch_qcustomplot $kind.tar good.tar
        expect good "$build/_deps/qcustomplot-src/qcustomplot.h"
    done
    exits_with 1 fetch_qcustomplot absent.tar other.tar
    expect 'does not match' "$work/said"
}

run_tests
