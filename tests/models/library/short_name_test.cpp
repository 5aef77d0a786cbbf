#include "models/library/short_name.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

class ShortNameTest : public QObject {
    Q_OBJECT

    static QStringList shortened(const QStringList& names, int longest)
    {
        QStringList shown;
        for (const QString& name : names)
            shown << shortNameAmong(name, names, [&](const QString& words) { return words.size() <= longest; });
        return shown;
    }

private slots:
    void aNameWithNoneLikeItLosesItsEnd()
    {
        QCOMPARE(shortened({"Short", "Cold starts after the update"}, 20),
                 QStringList({"Short", "Cold starts after…"}));
    }

    void theWordsThatDifferStay()
    {
        QCOMPARE(shortened({"Qwen 32B by quant, before the update", "Qwen 32B by quant, after the update"}, 20),
                 QStringList({"Qwen 32B by…before…", "Qwen 32B by…after…"}));
    }

    void namesStayApartAndFit_data()
    {
        QTest::addColumn<QStringList>("names");
        QTest::newRow("two differences") << QStringList{
            "Long context on studio-a with the old build", "Long context on studio-a with the new build",
            "Long context on studio-b with the old build", "Long context on studio-b with the new build"};
        QTest::newRow("one goes on") << QStringList{"Long context on the studio at night",
                                                    "Long context on the studio at night again"};
        QTest::newRow("no spaces") << QStringList{QString(60, 'x') + '1', QString(60, 'x') + '2'};
        QTest::newRow("beyond 16 bits") << QStringList{QString("🦙").repeated(31),
                                                       QString("🦙").repeated(30) + "🦊"};
    }

    void namesStayApartAndFit()
    {
        QFETCH(QStringList, names);
        QStringList shown = shortened(names, 24);
        for (const QString& name : std::as_const(shown)) {
            QVERIFY2(name.size() <= 24, qPrintable(name));
            QVERIFY(name.isValidUtf16());
        }
        QCOMPARE(shown.removeDuplicates(), 0);
    }
};

TWINBENCH_SUITE(ShortNameTest)

} // namespace twinbench::test

#include "short_name_test.moc"
