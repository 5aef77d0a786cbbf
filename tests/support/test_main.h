#pragma once

#include <QList>
#include <QObject>

#include <functional>

namespace twinbench::test {

struct Suite {
    const char* name;
    std::function<QObject*()> create;
};

QList<Suite>& suites();

/// Runs the suite that the first argument names, or all of them. Further arguments go to Qt Test.
int runSuites(int argc, char** argv);

} // namespace twinbench::test

/// Registers a test class. CMake reads these lines too, and makes each a CTest test.
#define TWINBENCH_SUITE(Class)                                                                                         \
    static const bool registered##Class = [] {                                                                         \
        twinbench::test::suites().append({#Class, [] { return new Class; }});                                          \
        return true;                                                                                                   \
    }();
