# Each file in dialects/ defines a function of its own name that returns its DialectEntry. This lists them.
file(GLOB dialect_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/dialects/*.cpp)
set(dialect_lines "")
foreach(file IN LISTS dialect_files)
    cmake_path(GET file STEM dialect)
    string(APPEND dialect_lines "TWINBENCH_DIALECT(${dialect})\n")
endforeach()
file(CONFIGURE OUTPUT generated/dialect_list.inc CONTENT "${dialect_lines}")
target_include_directories(twinbench_app PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
