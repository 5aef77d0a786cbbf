find_package(Qt6 REQUIRED COMPONENTS Test)

# Tests gain nothing from optimisation, and compile several times faster without it.
function(twinbench_test_sources target)
    twinbench_sources(${target} ${ARGN})
    target_compile_options(${target} PRIVATE -O0)
endfunction()

# One executable for a folder of tests, and one CTest test for each TWINBENCH_SUITE in it.
function(twinbench_tests folder)
    set(target ${folder}_tests)
    add_executable(${target})
    twinbench_test_sources(${target} FOLDERS ${folder})
    target_link_libraries(${target} PRIVATE test_support ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
    foreach(source IN LISTS sources)
        file(STRINGS ${source} lines REGEX "^TWINBENCH_SUITE")
        foreach(line IN LISTS lines)
            string(REGEX REPLACE "^TWINBENCH_SUITE\\((.*)\\).*" "\\1" suite "${line}")
            add_test(NAME ${folder}.${suite} COMMAND ${target} ${suite})
            set_tests_properties(${folder}.${suite} PROPERTIES LABELS ${folder} TIMEOUT 600
                                 ENVIRONMENT QT_QPA_PLATFORM=offscreen)
        endforeach()
    endforeach()
endfunction()

add_library(test_support STATIC)
twinbench_test_sources(test_support FOLDERS support)
target_link_libraries(test_support PUBLIC twinbench_models Qt6::Test Qt6::Network)
target_compile_definitions(test_support PUBLIC TWINBENCH_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
                           TWINBENCH_PROGRAM="${PROJECT_BINARY_DIR}/twinbench")

twinbench_tests(models)
twinbench_tests(ui twinbench_ui)

# These start the program itself, or servers under its guard.
foreach(folder app desktop real)
    twinbench_tests(${folder} twinbench_app)
    add_dependencies(${folder}_tests twinbench)
endforeach()

# ProbeTest starts two busy programs and expects the probe to name them among the busiest. Other suites running at the
# same time could push them off that list.
set_tests_properties(app.ProbeTest PROPERTIES RUN_SERIAL ON)

# These need sample files that are not in the repository, so they are built but are no CTest tests: see samples/run.
add_executable(samples_tests)
twinbench_test_sources(samples_tests FOLDERS samples)
target_link_libraries(samples_tests PRIVATE test_support)

add_subdirectory(bench)
add_test(NAME installers.MacosBranch COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installers/macos_branch.sh)
add_test(NAME installers.MacosCMake COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installers/macos_cmake.sh ${CMAKE_COMMAND})

# tests/fuzz/run builds these, with clang.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*_fuzz.cpp)
foreach(source IN LISTS fuzz_sources)
    cmake_path(GET source STEM name)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${name} PRIVATE twinbench_models -fsanitize=fuzzer)
endforeach()
target_link_libraries(stream_fuzz PRIVATE twinbench_app)
target_link_libraries(probabilities_fuzz PRIVATE twinbench_app)
