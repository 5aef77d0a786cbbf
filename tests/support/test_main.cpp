#include "tests/support/test_main.h"

#include <QTemporaryDir>
#include <QTest>

#include <memory>

namespace twinbench::test {

QList<Suite>& suites()
{
    static QList<Suite> all;
    return all;
}

int runSuites(int argc, char** argv)
{
    // No test may touch the user's sessions, settings or models, or look for the user's servers. The machine lock is
    // in this home too, so suites that run in parallel see neither each other's measurements nor the user's.
    // Programs that a test starts inherit these variables.
    const QTemporaryDir home;
    if (!home.isValid())
        qFatal("Cannot make a temporary home for the tests: %s", qPrintable(home.errorString()));
    qputenv("TWINBENCH_HOME", home.path().toUtf8());
    qputenv("TWINBENCH_GUARD", TWINBENCH_PROGRAM);
    qputenv("TWINBENCH_PORTS", "none");
    qputenv("TWINBENCH_MODEL_FOLDERS", home.filePath("no-models").toUtf8());

    QStringList arguments(argv, argv + argc);
    const QString chosen = arguments.size() > 1 && !arguments[1].startsWith('-') ? arguments.takeAt(1) : QString();
    int failures = 0;
    bool ranAny = false;
    for (const Suite& suite : suites()) {
        if (chosen.isEmpty() || chosen == suite.name) {
            const std::unique_ptr<QObject> tests(suite.create());
            failures += QTest::qExec(tests.get(), arguments);
            ranAny = true;
        }
    }
    if (!ranAny)
        qWarning("There is no suite named %s.", qPrintable(chosen));
    return failures > 0 || !ranAny ? 1 : 0;
}

} // namespace twinbench::test
