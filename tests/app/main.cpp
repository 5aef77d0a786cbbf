#include "tests/app/runner/launchable_server.h"
#include "tests/support/test_main.h"

#include <QCoreApplication>

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    if (QCoreApplication::arguments().value(1) == "serve")
        return twinbench::test::serveUntilEnded(QCoreApplication::arguments().mid(2));
    return twinbench::test::runSuites(argc, argv);
}
