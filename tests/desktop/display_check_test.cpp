#include "app/desktop/display_check.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

class DisplayCheckTest : public QObject {
    Q_OBJECT

    static DisplayFacts factsOf(const QString& kernel, const QStringList& variables, bool ownsConsole = false)
    {
        DisplayFacts facts{.kernel = kernel, .ownsConsole = ownsConsole};
        for (const QString& name : variables)
            facts.environment.insert(name, "set");
        return facts;
    }

private slots:
    void aMacLacksOneOnlyOverSshWithoutTheUserAtItsScreen()
    {
        QVERIFY(lacksDisplay(factsOf("darwin", {"SSH_CONNECTION"})));
        QVERIFY(!lacksDisplay(factsOf("darwin", {"SSH_CONNECTION"}, true)));
        QVERIFY(!lacksDisplay(factsOf("darwin", {})));
        QVERIFY(!lacksDisplay(factsOf("darwin", {"SSH_CONNECTION", "QT_QPA_PLATFORM"})));
    }

    void linuxNeedsADisplayOrAPlatform()
    {
        DisplayFacts bare = factsOf("linux", {}, true);
        QVERIFY(lacksDisplay(bare));
        bare.arguments << "-platform";
        QVERIFY(!lacksDisplay(bare));
        QVERIFY(!lacksDisplay(factsOf("linux", {"DISPLAY", "SSH_CONNECTION"})));
        QVERIFY(!lacksDisplay(factsOf("linux", {"WAYLAND_DISPLAY"})));
    }
};

TWINBENCH_SUITE(DisplayCheckTest)

} // namespace twinbench::test

#include "display_check_test.moc"
