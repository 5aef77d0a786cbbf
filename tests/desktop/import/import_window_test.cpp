#include "app/platform/paths.h"
#include "app/settings/settings.h"
#include "models/editor/evidence.h"
#include "models/editor/grid_model.h"
#include "tests/desktop/window_fixture.h"
#include "tests/support/imported.h"
#include "tests/support/session_builder.h"
#include "tests/support/test_main.h"
#include "ui/common/banner.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/grid/grid_view.h"
#include "ui/tables/table_view.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDir>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTest>

namespace twinbench::test {

class ImportWindowTest : public QObject {
    Q_OBJECT

    static QString cellText(const WindowFixture& fixture, int row, int tier)
    {
        const auto column = static_cast<int>(GridModel::FirstTierColumn + fixture.document().tiers().indexOf(tier));
        return fixture.grid().model()->index(row, column).data().toString();
    }

    static QString evidenceText(const WindowFixture& fixture, const CellKey& cell)
    {
        fixture.document().selectCell(cell);
        QString all;
        for (const Sentence& sentence : evidenceOf(fixture.document()).sentences)
            all += sentence.text + '\n';
        return all;
    }

    static void finishImport(const WindowFixture& fixture, FormDialog& dialog)
    {
        waitUntil([&] { return dialog.acceptButton()->isEnabled(); }, "a preview without a problem");
        click(dialog, "Import");
        waitUntil([&] { return fixture.document().session().isImported(); }, "the imported session");
    }

    /// Four tiers at 10 ms a prompt token, so that 128K takes over twenty minutes.
    static SessionBuilder measuredTiers(double slowdownAt4K, const QString& machine = thisMachineName())
    {
        Plan plan = planOf({"Tiny-Q4_0"}, {1024, 2048, 4096, 8192});
        plan.modes = {Mode::Uncached};
        plan.trials = 1;
        SessionBuilder builder(plan, machine);
        for (const int tier : plan.contexts)
            builder.addTrial(trialOf({"r1", tier}, 10.0 * tier, 50 / (tier == 4096 ? slowdownAt4K : 1)));
        builder.add(EndRecord());
        return builder;
    }

private slots:
    void anOpenedFileIsPreviewedNamedAndShownAsImported()
    {
        const WindowFixture fixture;
        fixture.workbench().openFile(TWINBENCH_FIXTURES "/import/batched-bench.txt");
        FormDialog& dialog = fixture.dialog("Import Results");
        type(dialog, "Machine", "studio-z");
        type(dialog, "Model", "Tiny-Q8_0");
        const TableView& preview = named<TableView>(dialog, "Preview");
        waitUntil([&] { return !preview.table().rows.empty() && preview.table().at(0, "Quant") == Value("Q8_0"); },
                  "the named preview");
        finishImport(fixture, dialog);
        QCOMPARE(fixture.document().session().machine().name, "studio-z");
        QCOMPARE(cellText(fixture, 0, 1024), "100");
        QVERIFY(fixture.banner("State").startsWith("Imported from batched-bench.txt"));
        QVERIFY(evidenceText(fixture, {"r1", 1024}).contains("Timing: in-process."));
    }

    void everyGuessIsShown()
    {
        const WindowFixture fixture;
        QApplication::clipboard()->setText("Alpha 7B\n\nContext (K),tok/s,status,watts\n1,30.5,odd,5\n1,31.5,odd,5\n");
        fixture.trigger("Paste");
        FormDialog& dialog = fixture.dialog("Import Results");
        waitUntil([&] { return dialog.acceptButton()->isEnabled(); }, "the preview");
        QVERIFY(named<Banner>(dialog, "Import report").message().contains("Guess: Models are named"));
        const auto& rest = named<QPlainTextEdit>(dialog, "Further guesses and notes");
        QVERIFY(rest.isVisible());
        QVERIFY(rest.toPlainText().contains("Guess: Results of one cell"));
    }

    void aTypedTableGetsItsTitleCreditServerAndContext()
    {
        const WindowFixture fixture;
        QApplication::clipboard()->setText("workers,speculation,tok/s\n1,off,20.25\n1,on,70.5\n");
        fixture.trigger("Paste");
        FormDialog& dialog = fixture.dialog("Import Results");
        const auto& report = named<Banner>(dialog, "Import report");
        waitUntil([&] { return report.message().contains("prompt's length"); }, "the problem");
        type(dialog, "Context", "lots");
        waitUntil([&] { return report.message().startsWith("Context: “lots”"); }, "the refusal");
        QVERIFY(!dialog.acceptButton()->isEnabled());
        type(dialog, "Context", "2K");
        type(dialog, "Title", "Speculation");
        type(dialog, "Server", "MLX");
        type(dialog, "Credit", "A. Writer");
        finishImport(fixture, dialog);
        const Session& session = fixture.document().session();
        QCOMPARE(session.plan().name, "Speculation");
        QCOMPARE(session.plan().contexts, QList{2048});
        QCOMPARE(session.plan().rows[1].server, "MLX");
        QCOMPARE(session.runs().back().credit, "A. Writer");
    }

    void aPastedGridIsMappedPredictedAndFiltered()
    {
        const WindowFixture fixture;
        QApplication::clipboard()->setText(
            bytesOfFile(TWINBENCH_FIXTURES "/import/grid.txt").replace("Decode, tok/s", ""));
        fixture.trigger("Paste");
        FormDialog& dialog = fixture.dialog("Import Results");
        waitUntil([&] { return named<Banner>(dialog, "Import report").message().contains("Nothing says whether"); },
                  "the problem");
        QVERIFY(!dialog.acceptButton()->isEnabled());
        auto& role = named<QComboBox>(dialog, "Role of value");
        emit role.activated(role.findText("Decode (tok/s)"));
        finishImport(fixture, dialog);
        QVERIFY(cellText(fixture, 1, 16384).startsWith('~'));

        fixture.trigger("Predict Tiers…");
        click(fixture.dialog("Predict Tiers"), "Predict");
        QVERIFY(cellText(fixture, 0, 131072).startsWith('~'));
        QVERIFY(evidenceText(fixture, {"r2", 131072}).contains("as fast as F16"));

        const auto dialogOfSpeeds = [&]() -> FormDialog& { return fixture.dialog("Rows Fast Enough"); };
        fixture.trigger("Rows Fast Enough…");
        type(dialogOfSpeeds(), "At context", "32K");
        type(dialogOfSpeeds(), "Decode at least (tok/s)", "12");
        click(dialogOfSpeeds(), "Show");
        QCOMPARE(fixture.grid().gridModel().lineOf("r1"), -1);
        QCOMPARE(fixture.grid().gridModel().lineOf("r2"), 0);
        click(fixture.window(), "1 of 2 keep 12 tok/s at 32K");
        click(dialogOfSpeeds(), "Show All Rows");
        QCOMPARE(fixture.grid().gridModel().lineOf("r1"), 0);
    }

    void slowCellsAreListedBeforeRunAndDroppedTogether()
    {
        WindowFixture fixture;
        QDir().mkpath(libraryFolder());
        QVERIFY(
            QFile::copy(fixture.write("earlier", measuredTiers(1).bytes()), libraryFolder() + "/earlier.twinbench"));
        fixture.restart();
        fixture.workbench().showPlan(planOf({"Tiny-Q4_0"}, {1024, 65536, 131072}));
        waitUntil([&] { return named<QLabel>(fixture.window(), "Cost estimate").text() == "~1 h 39 min to run"; },
                  "the estimate");
        click(fixture.window(), "Run");
        FormDialog& dialog = fixture.dialog("Some Cells Are Slow");
        QCOMPARE(named<TableView>(dialog, "Costly cells").table().rows.size(), 2U);
        click(dialog, "Drop and Run");
        QCOMPARE(fixture.document().plan().tiersOf(fixture.document().plan().rows[0]), QList{1024});
        // The run begins, and finds nobody at the plan's address.
        QVERIFY(fixture.takeProblem().contains("127.0.0.1:1"));
    }

    void aLongPlanIsOfferedAsOnePass()
    {
        WindowFixture fixture;
        QDir().mkpath(libraryFolder());
        fixture.write("sessions/earlier.twinbench", measuredTiers(1).bytes());
        fixture.restart();
        fixture.workbench().showPlan(planOf({"Tiny-Q4_0"}, {1024, 65536, 131072}));
        auto& offer = named<QPushButton>(fixture.window(), "Use one pass");
        waitUntil([&] { return offer.isVisible(); }, "the offer");
        const QString promised = offer.text().section(": ", 1);
        offer.click();
        QCOMPARE(fixture.document().plan().modes, QList{Mode::OnePass});
        QCOMPARE(fixture.document().slice().mode, Mode::OnePass);
        waitUntil([&] { return !offer.isVisible(); }, "the offer to go");
        QCOMPARE(named<QLabel>(fixture.window(), "Cost estimate").text(), promised + " to run");
        fixture.document().undo();
        waitUntil([&] { return offer.isVisible(); }, "the offer to return");
    }

    void theEstimateUsesSessionsUnderEitherNameOfThisMachine_data()
    {
        QTest::addColumn<QString>("recordedAs");
        QTest::newRow("its name in the settings") << "north-desk";
        QTest::newRow("its host name") << shortHostName();
    }

    void theEstimateUsesSessionsUnderEitherNameOfThisMachine()
    {
        QFETCH(QString, recordedAs);
        WindowFixture fixture;
        fixture.workbench().settings().set(setting::machineName, "north-desk");
        QDir().mkpath(libraryFolder());
        fixture.write("sessions/earlier.twinbench", measuredTiers(1, recordedAs).bytes());
        fixture.restart();
        fixture.workbench().showPlan(planOf({"Tiny-Q4_0"}, {1024, 65536, 131072}));
        QTRY_COMPARE_WITH_TIMEOUT(named<QLabel>(fixture.window(), "Cost estimate").text(), "~1 h 39 min to run",
                                  90'000);
    }

    void offCurveAndSkippedCellsCanBeMeasuredAgain()
    {
        const WindowFixture fixture;
        SessionBuilder builder = measuredTiers(10);
        Plan plan = builder.session().plan();
        plan.contexts << 131072;
        builder.add(PlanRecord{plan});
        builder.add(SkipRecord{{"r1", 131072}, "too-slow", "Predicted."});
        fixture.open(fixture.write("slow.twinbench", builder.bytes()));
        fixture.document().selectCell({"r1", 131072});
        click(fixture.window(), "Run Anyway");
        const RowSpec row = fixture.document().plan().rows[0];
        QVERIFY(awaitsTrials(fixture.document(), row, {"r1", 131072}));
        QVERIFY(!awaitsTrials(fixture.document(), row, {"r1", 8192}));
    }
};

TWINBENCH_SUITE(ImportWindowTest)

} // namespace twinbench::test

#include "import_window_test.moc"
