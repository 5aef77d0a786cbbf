#include "tests/desktop/health/stand_in_mac.h"
#include "tests/support/test_main.h"
#include "tests/ui/look.h"

#include <QApplication>

int main(int argc, char** argv)
{
    if (argc > 1 && qstrcmp(argv[1], "serve") == 0) {
        const QCoreApplication server(argc, argv);
        return twinbench::test::serveAsMetalServer(QCoreApplication::arguments().mid(2));
    }
    const QApplication application(argc, argv);
    twinbench::test::useLook(qEnvironmentVariable("TWINBENCH_TEST_LOOK"));
    return twinbench::test::runSuites(argc, argv);
}
