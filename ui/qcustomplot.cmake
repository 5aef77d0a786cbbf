# Sets qcustomplot_target: an explicit source folder, else the system's package, else a download checked by its hash.
if(NOT FETCHCONTENT_SOURCE_DIR_QCUSTOMPLOT)
    find_package(QCustomPlotQt6 QUIET)
endif()
if(QCustomPlotQt6_FOUND)
    set(qcustomplot_target QCustomPlotQt6::QCustomPlotQt6)
    return()
endif()

include(FetchContent)
if(POLICY CMP0135)
    cmake_policy(SET CMP0135 NEW)
endif()
# The Homebrew formula is filled in from these three lines.
set(qcustomplot_url https://www.qcustomplot.com/release/2.1.1/QCustomPlot-source.tar.gz)
set(qcustomplot_mirror https://web.archive.org/web/2025id_/https://www.qcustomplot.com/release/2.1.1/QCustomPlot-source.tar.gz)
set(qcustomplot_sha256 5e2d22dec779db8f01f357cbdb25e54fbcf971adaee75eae8d7ad2444487182f)
FetchContent_Declare(qcustomplot
    URL ${qcustomplot_url} ${qcustomplot_mirror}
    URL_HASH SHA256=${qcustomplot_sha256}
    # A site that hangs must not keep the mirror from being tried.
    INACTIVITY_TIMEOUT 30
    # A repackaged source can bring a CMakeLists.txt of its own, which is not to be used.
    SOURCE_SUBDIR none)
FetchContent_MakeAvailable(qcustomplot)
add_library(qcustomplot STATIC ${qcustomplot_SOURCE_DIR}/qcustomplot.cpp ${qcustomplot_SOURCE_DIR}/qcustomplot.h)
target_include_directories(qcustomplot SYSTEM PUBLIC ${qcustomplot_SOURCE_DIR})
target_link_libraries(qcustomplot PUBLIC Qt6::Widgets Qt6::PrintSupport)
# Newer Qt asserts inside qRound on values that QCustomPlot produces for flat data.
target_compile_definitions(qcustomplot PRIVATE QT_NO_DEBUG)
target_compile_options(qcustomplot PRIVATE -w)
set(qcustomplot_target qcustomplot)
