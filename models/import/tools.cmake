# Each file in tools/ defines a function of its own name that returns its ToolReader. This lists them.
file(GLOB tool_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/tools/*.cpp)
list(TRANSFORM tool_files REPLACE ".*/(.*)\\.cpp$" "TWINBENCH_TOOL(\\1)\n")
list(JOIN tool_files "" tool_lines)
file(CONFIGURE OUTPUT generated/tool_list.inc CONTENT "${tool_lines}")
target_include_directories(twinbench_models PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
