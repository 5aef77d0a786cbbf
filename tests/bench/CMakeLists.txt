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
