#include "tests/support/imported.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"
#include "ui/sweep/evidence_panel.h"
#include "ui/tables/table_view.h"

#include <QHeaderView>
#include <QTest>
#include <QTextEdit>

using namespace twinbench;
using namespace twinbench::test;

class EvidencePanelTest : public QObject {
    Q_OBJECT

    static constexpr int streams = 12;

    /// Twelve streams on four slots, beside another Twinbench.
    static void showCrowdedCell(SweepDocument& document)
    {
        Plan plan = uncachedPlanOf({"m-Q4_0"}, {1024});
        plan.concurrency = {streams};
        const CellKey cell{"r1", 1024, Mode::Uncached, streams};
        SessionBuilder builder(plan);
        TrialRecord trial = trialOf(cell, 123'456);
        trial.machineShared = true;
        builder.addRound(std::vector(streams, trial));
        document.showSession(builder.session(), "s.twinbench", SweepDocument::State::Saved);
        document.selectCell(cell);
    }

private slots:
    void figuresComeFirstAndNoCodeIsShown()
    {
        SweepDocument document;
        showCrowdedCell(document);
        QStringList headings;
        for (const Sentence& sentence : evidenceOf(document).sentences) {
            if (sentence.tone == Sentence::Tone::Heading)
                headings << sentence.text;
        }
        QCOMPARE(headings, (QStringList{"Figures", "Warnings", "What was checked", "Server"}));
        const EvidencePanel panel(document);
        const QString words = panel.findChild<QTextEdit*>()->toPlainText();
        QVERIFY2(words.startsWith("Figures\nTTFT\t2.06 min\n"), qPrintable(words));
        QVERIFY(words.contains("Other programs were using the CPU"));
        QVERIFY(!words.contains("machine-busy"));
    }

    void theTrialsFitANarrowPanel()
    {
        SweepDocument document;
        showCrowdedCell(document);
        EvidencePanel panel(document);
        panel.resize(330, 600);
        panel.show();
        const auto* trials = panel.findChild<TableView*>();
        QVERIFY(!trials->isVisible());
        document.selectTrial(evidenceOf(document).trialNumbers.last());
        QVERIFY(trials->isVisible());
        QCOMPARE(trials->table().rows.size(), streams);
        QTRY_VERIFY(trials->horizontalHeader()->length() <= trials->viewport()->width());
    }

    void anImportedFigureGainsNoDigitAndNoWarning()
    {
        SweepDocument document;
        document.showSession(importedSession("model,context,decode_tps\nm,1K,9.8\n"), "s", SweepDocument::State::Saved);
        document.selectCell({"r1", 1024});
        const QList<Sentence> sentences = evidenceOf(document).sentences;
        QCOMPARE(sentences.value(1).text, "Decode\t9.8 tok/s");
        QCOMPARE(sentences.value(2).text, "Source");
    }
};

TWINBENCH_SUITE(EvidencePanelTest)
#include "evidence_panel_test.moc"
