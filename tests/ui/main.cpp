#include "tests/support/test_main.h"
#include "tests/ui/look.h"

#include <QApplication>

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    twinbench::test::useLook(qEnvironmentVariable("TWINBENCH_TEST_LOOK"));
    return twinbench::test::runSuites(argc, argv);
}
