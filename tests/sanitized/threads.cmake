# `tests/sanitized/build --threads` has CMake include this before the project's own targets.
find_package(Qt6 REQUIRED COMPONENTS Core)

# The wrappers are not instrumented: they stand for Qt's own code.
set(wrappers ${CMAKE_CURRENT_LIST_DIR}/qt_synchronisation.cpp)
add_library(qt_synchronisation STATIC ${wrappers})
target_compile_options(qt_synchronisation PRIVATE -fno-sanitize=thread)
target_link_libraries(qt_synchronisation PRIVATE Qt6::Core)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${wrappers})
file(READ ${wrappers} source)
string(REGEX MATCHALL "_ZN[A-Za-z0-9_]+" symbols "${source}")
list(TRANSFORM symbols PREPEND LINKER:--wrap=)
target_link_options(qt_synchronisation INTERFACE ${symbols})
link_libraries(qt_synchronisation)

add_executable(race_canary ${CMAKE_CURRENT_LIST_DIR}/race_canary.cpp)
set_target_properties(race_canary PROPERTIES AUTOMOC ON CXX_STANDARD 20)
target_include_directories(race_canary PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(race_canary PRIVATE Qt6::Core)
