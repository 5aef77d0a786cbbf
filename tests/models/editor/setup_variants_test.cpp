#include "models/editor/setup_variants.h"
#include "tests/support/test_main.h"

#include <QTest>

using namespace twinbench;

class SetupVariantsTest : public QObject {
    Q_OBJECT

    static QStringList labelsOf(const QString& arguments, const QString& name = {})
    {
        QStringList labels;
        const auto variants = variantsOf({.name = name, .args = arguments.split(' ')});
        for (const Setup& setup : variants ? *variants : QList<Setup>())
            labels << setup.label();
        return labels;
    }

private slots:
    void eachCombinationIsASetupNamedByItsValues()
    {
        QCOMPARE(labelsOf("-ub 128,256 --flash-attn=on,off"),
                 (QStringList{"-ub 128 --flash-attn on", "-ub 128 --flash-attn off", "-ub 256 --flash-attn on",
                              "-ub 256 --flash-attn off"}));
        QCOMPARE(labelsOf("-fa on -t 4,8", "fast"), (QStringList{"fast -t 4", "fast -t 8"}));
    }

    void aFlagThatMayTakeAListKeepsIt()
    {
        QCOMPARE(labelsOf("-ts 3,1"), QStringList{"-ts 3,1"});
        QCOMPARE(listedValuesNote({"-ts", "3,1"}), "");
        QCOMPARE(labelsOf("--novel 3,1"), QStringList{"--novel 3,1"});
        QVERIFY(listedValuesNote({"--novel", "3,1"}).contains("as it stands"));
    }

    void tooManyOrBrokenListsAreRefused()
    {
        QVERIFY(listedValuesNote({"-t", "1,2,3,4,5,6,7,8,9", "-b", "1,2,3,4,5,6,7,8"}).contains("more than 64"));
        QVERIFY(listedValuesNote({"-ub", "128,", "256"}).contains("without spaces"));
    }
};

TWINBENCH_SUITE(SetupVariantsTest)
#include "setup_variants_test.moc"
