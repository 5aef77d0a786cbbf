# Builds for arm64 macOS on Linux, with the tools that .ci/check-macos installs.
set(kit $ENV{TWINBENCH_MACOS_KIT})

set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_CXX_COMPILER ${kit}/ziglang/zig c++ -target aarch64-macos.13.3)
set(CMAKE_CXX_ARCHIVE_CREATE "${kit}/ziglang/zig ar --format=darwin qcs <TARGET> <OBJECTS>")
set(CMAKE_CXX_ARCHIVE_FINISH "")
# CMake insists on this tool, which only an installation would use.
set(CMAKE_INSTALL_NAME_TOOL false CACHE FILEPATH "")

# zig adds a sanitizer and debug information unless told not to. It also drops libc++'s notes on which macOS has which
# function. With them, a call that the oldest supported macOS lacks is an error, as it is in Apple's compiler.
string(JOIN " " CMAKE_CXX_FLAGS_INIT -fno-sanitize=undefined -g0 "-isystem \"${CMAKE_CURRENT_LIST_DIR}/include\""
       -U_LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS -D_LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS=1)
# With modules on, which Twinbench does not use, Apple's newest <math.h> hides all of this libc++'s <float.h>.
string(APPEND CMAKE_CXX_FLAGS_INIT " -fno-cxx-modules")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-L\"${CMAKE_CURRENT_LIST_DIR}/lib\"")

set(CMAKE_PREFIX_PATH ${kit}/linux)
set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
set(ZLIB_LIBRARY ${kit}/lib/libz.dylib)
set(CMAKE_PROJECT_Twinbench_INCLUDE ${CMAKE_CURRENT_LIST_DIR}/mac_qt.cmake)
