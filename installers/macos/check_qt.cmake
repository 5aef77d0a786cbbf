# Says so before the build, which would fail inside one of Qt's headers (QTBUG-145239).
if(CMAKE_CXX_COMPILER_ID STREQUAL "AppleClang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 21
   AND Qt6_VERSION VERSION_LESS 6.11.1)
    message(FATAL_ERROR "Qt ${Qt6_VERSION} does not compile with Xcode 26.4 or later, which needs Qt 6.11.1.\n"
                        "  With Homebrew, run: brew upgrade qtbase qtsvg qtcharts")
endif()
