# Each *_bench.cpp is a program that prints its figures and fails if a target is missed. None is part of the
# default build: `cmake --build build --target benchmarks` makes them, and tests/bench/run runs them.
add_custom_target(benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${name} PRIVATE twinbench_app test_support)
    target_compile_options(${name} PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
    add_dependencies(${name} twinbench)
    add_dependencies(benchmarks ${name})
endforeach()

# For tests/bench/peers/run.
add_executable(case_server EXCLUDE_FROM_ALL peers/case_server.cpp)
target_link_libraries(case_server PRIVATE test_support)
add_executable(bare_client EXCLUDE_FROM_ALL peers/bare_client.cpp)
target_link_libraries(bare_client PRIVATE Qt6::Core)
target_include_directories(bare_client PRIVATE ${PROJECT_SOURCE_DIR})
