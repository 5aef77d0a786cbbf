# Qt's CMake files here are Linux's. This finds Qt before the project does, and points each module at its library for macOS.

# Qt asks for Apple's OpenGL, which Twinbench never calls.
add_library(WrapOpenGL::WrapOpenGL INTERFACE IMPORTED)
target_include_directories(WrapOpenGL::WrapOpenGL INTERFACE ${kit}/linux/include)

set(modules Core DBus Gui Network Widgets PrintSupport Svg Charts OpenGL OpenGLWidgets Test)
find_package(Qt6 REQUIRED COMPONENTS ${modules})
foreach(module IN LISTS modules)
    set_target_properties(Qt6::${module} PROPERTIES IMPORTED_LOCATION_RELEASE ${kit}/lib/libQt${module}.dylib)
endforeach()

# Qt for macOS cannot unpack resources that zstd packed. With the feature off its list, finding Qt again keeps this value.
get_target_property(features Qt6::Core QT_ENABLED_PUBLIC_FEATURES)
list(REMOVE_ITEM features zstd)
set_target_properties(Qt6::Core PROPERTIES QT_ENABLED_PUBLIC_FEATURES "${features}")
set(QT_FEATURE_zstd OFF)
