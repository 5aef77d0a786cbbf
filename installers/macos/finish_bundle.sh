#!/bin/bash
# finish_bundle.sh BUNDLE [MACDEPLOYQT QT_PLUGINS]: copies Qt in if asked to, then signs ad hoc.
set -euo pipefail
bundle=$1

if [ $# -gt 1 ]; then
    # The command line draws pictures on the offscreen platform, which macdeployqt leaves out.
    platforms=$bundle/Contents/PlugIns/platforms
    mkdir -p "$platforms"
    cp "$3/platforms/libqoffscreen.dylib" "$platforms/"
    "$2" "$bundle" "-executable=$platforms/libqoffscreen.dylib"
fi
# Last, since any change to the files breaks the signature, and arm64 runs nothing without one.
codesign --force --deep --sign - "$bundle"
codesign --verify --deep --strict "$bundle"
