#include "models/views/warnings.h"
#include "tests/support/imported.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"

#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class Warnings : public QObject {
    Q_OBJECT

private slots:
    void oneCauseIsOneWarningWithItsCells()
    {
        SessionBuilder builder(uncachedPlanOf({"m-Q4_0", "m-Q8_0", "other"}, {1024, 4096}));
        for (const QString row : {"r1", "r2", "r3"}) {
            for (const int tier : {1024, 4096}) {
                TrialRecord trial = trialOf({row, tier}, tier / 10.0);
                trial.machineShared = row != "r3";
                builder.addTrial(trial);
            }
        }
        const QList<Warning> warnings = warningsOf(builder.session());
        QCOMPARE(warnings.size(), 1);
        QCOMPARE(warnings[0].heading, "Other programs were using the CPU");
        QCOMPARE(warnings[0].extent, "In 4 of 6 cells: m Q4_0 and Q8_0. Speeds may read low.");
        QCOMPARE(warnings[0].cells, (QList<CellKey>{{"r1", 1024}, {"r1", 4096}, {"r2", 1024}, {"r2", 4096}}));
        QVERIFY(warnings[0].measuringAgainHelps);
    }

    void whatLeftACellEmptyComesFirst()
    {
        SessionBuilder builder(uncachedPlanOf({"m"}, {1024, 4096}));
        TrialRecord busy = trialOf({"r1", 1024}, 100);
        busy.machineShared = true;
        builder.addTrial(busy);
        TrialRecord cut = trialOf({"r1", 4096}, 400);
        cut.ending = Ending::Cut;
        cut.error = "The connection closed.";
        cut.machineShared = true;
        builder.addTrial(cut);
        const QList<Warning> warnings = warningsOf(builder.session());
        QCOMPARE(warnings.size(), 2);
        QCOMPARE(warnings[0].extent, "In m at 4K. That leaves 1 cell without a figure.");
        QCOMPARE(warnings[0].example, "The connection closed.");
        // The load on a trial that was dropped anyway bears on no figure.
        QCOMPARE(warnings[1].cells, (QList<CellKey>{{"r1", 1024}}));
    }

    void importedFiguresAreNoWarning()
    {
        QCOMPARE(warningsOf(importedSession("model,context,decode_tps\nm,1K,10.4\n")).size(), 0);
    }
};

TWINBENCH_SUITE(Warnings)
#include "warnings_test.moc"
