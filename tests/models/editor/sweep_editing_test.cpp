#include "models/editor/grid_model.h"
#include "models/editor/pasted_rows.h"
#include "models/editor/presets.h"
#include "models/editor/typed_fields.h"
#include "models/library/library_model.h"
#include "models/plan/default_plan.h"
#include "models/plan/plan_check.h"
#include "tests/support/test_main.h"
#include "tests/support/twin_sessions.h"

#include <QAbstractItemModelTester>
#include <QSignalSpy>
#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

namespace {

Catalogue stockedCatalogue()
{
    const auto model = [](const QString& id, qint64 bytes) { return ModelInfo{id, labelFromId(id), bytes, 4096}; };
    return {.servers =
                {{"http://127.0.0.1:1", "ollama", "1", {model("Qwen-7B-Q8_0", 8000), model("Qwen-7B-Q4_K_M", 4000)}}},
            .onDisk = {{model("/m/Llama-1B-F16.gguf", 2000), llamaServerName},
                       {model("/m/nomic-embed-Q8_0.gguf", 100), llamaServerName}}};
}

} // namespace

class SweepEditing : public QObject {
    Q_OBJECT

private slots:
    void pastedRows_data()
    {
        QTest::addColumn<QString>("pasted");
        QTest::newRow("ids") << "Qwen-7B-Q8_0\n/m/Llama-1B-F16.gguf";
        QTest::newRow("tabs and CRLF") << "Qwen-7B-Q8_0\tQ8_0\r\n\r\n/m/Llama-1B-F16.gguf\t\r\n";
        QTest::newRow("header in another order")
            << "Quant,Notes,Model\nq8_0,\"a, b\",Qwen-7B-Q8_0\n,,/m/Llama-1B-F16.gguf";
        QTest::newRow("semicolons, CR and a BOM")
            << QChar(0xFEFF) + QString("model;quant\r Qwen-7B-Q8_0 ;\r/m/Llama-1B-F16.gguf;");
        QTest::newRow("a server by its kind") << "id\tserver\nQwen-7B-Q8_0\tOllama\n/m/Llama-1B-F16.gguf";
        QTest::newRow("labels") << labelFromId("Qwen-7B-Q8_0").model.toUpper() + "\tq8_0\n" +
                                       labelFromId("Llama-1B-F16").model;
    }

    void pastedRows()
    {
        QFETCH(QString, pasted);
        auto plan = withPastedRows({.contexts = {256}}, pasted, stockedCatalogue());
        QVERIFY2(plan, plan ? "" : qPrintable(plan.error().message()));
        plan->assignRowKeys();
        QVERIFY(checkPlan(*plan));
        QCOMPARE(plan->rows.size(), 2);
        QCOMPARE(plan->rows[0].id, "Qwen-7B-Q8_0");
        QCOMPARE(plan->rows[0].server, "ollama-1");
        QVERIFY(plan->servers[plan->rows[1].server].isLaunched());
    }

    void aBadPasteNamesItsLine()
    {
        const auto cause = [](const QString& pasted) {
            return withPastedRows({}, pasted, stockedCatalogue()).error().cause;
        };
        QCOMPARE(cause("Qwen-7B-Q8_0\nMistral"), "Line 2: No server or folder has “Mistral”.");
        QVERIFY(cause(labelFromId("Qwen-7B-Q8_0").model).contains("several quants"));
        QVERIFY(cause(QString("x\n").repeated(1001)).contains("1,000"));
    }

    void typedFields()
    {
        QCOMPARE(withTypedTiers({}, "4,096")->contexts, QList{4096});
        QCOMPARE(withTypedTiers({}, "512,256")->contexts, QList({256, 512}));
        const QStringList awkward{"a b", "it's", "", "$HOME\\"};
        QCOMPARE(*parseArguments(argumentsText(awkward)), awkward);
        QCOMPARE(*parseAmount("1,200 s", "s", 3600), 1200);
        QCOMPARE(*parseAmount("±2,5%", "%", 100), 2.5);
        QVERIFY(!parseAmount("nan", "s", 10));
        QVERIFY(!parseAmount("-1", "s", 10));
        QVERIFY(!parsePairs("=x"));
        QVERIFY(!parseRequestFields("[]"));
    }

    void everyPresetGivesAPlanThatRuns()
    {
        Plan plan = withEviction(withCold(defaultPlan(), true), true);
        // The reference model has no quality.
        for (RowSpec& row : plan.rows)
            row.id = row.id.section(':', -1) + ".gguf";
        for (const Preset& preset : presets()) {
            plan = withPreset(plan, preset);
            QVERIFY2(checkPlan(plan), qPrintable(preset.name));
        }
    }

    void choicesRunBySizeAndTheSmallestGenerates()
    {
        QStringList ids;
        for (const ModelChoice& choice : modelChoices(stockedCatalogue()))
            ids << choice.info.id;
        QCOMPARE(ids.mid(2, 2), QStringList({"Qwen-7B-Q4_K_M", "Qwen-7B-Q8_0"}));
        Catalogue catalogue = stockedCatalogue();
        QCOMPARE(smallestOwnModel(catalogue)->info.id, "/m/Llama-1B-F16.gguf");
        catalogue.missingPrograms[llamaServerName] = {};
        QCOMPARE(smallestOwnModel(catalogue)->info.id, "Qwen-7B-Q4_K_M");
    }

    void cellsBeyondTheWindowSayWhyBeforeRun()
    {
        SweepDocument document;
        SweepSelection selection(document);
        const GridModel grid(selection);
        document.setCatalogue(stockedCatalogue());
        document.resetDraft(planOf({"Qwen-7B-Q8_0"}, {4096, 8192}), false);
        QCOMPARE(grid.index(0, GridModel::FirstTierColumn).data(), "");
        QCOMPARE(grid.index(0, GridModel::FirstTierColumn + 1).data(), "too big");
        QVERIFY(!readinessOf(document).blocker);
        document.edit("Untick", withTicks(document.plan(), {{"r1", 4096}}, false));
        QVERIFY(readinessOf(document).blocker->cause.contains("window of 4,096"));
    }

    void whatIsMeasuredCannotBeRedefined()
    {
        SweepDocument document;
        const QSignalSpy refusals(&document, &SweepDocument::refused);
        document.showSession(twinSession(uncachedPlanOf({"a", "b"}, {256}), "m").session(), "s",
                             SweepDocument::State::Saved);
        Plan longer = document.plan();
        longer.outputTokens = 500;
        RowSpec varied = document.plan().rows[0];
        varied.setup.request = R"({"draft":4})";
        QVERIFY(!document.edit("", longer));
        QVERIFY(!document.edit("", withRow(document.plan(), varied)));
        QVERIFY(!document.edit("", withoutRows(document.plan(), {"r1"})));
        QCOMPARE(refusals.size(), 3);
        QVERIFY(document.edit("", withRow(document.plan(), copyAsNewSetup(varied))));
        QCOMPARE(document.plan().rows[1].key, "r3");
    }

    void theGridMarksCellsAndRepaintsOnlyWhatChanged()
    {
        SessionBuilder builder(uncachedPlanOf({"a"}, {256, 512, 1024, 2048}));
        builder.addTrial(trialOf({"r1", 256}, 100));
        TrialRecord blind = trialOf({"r1", 512}, 200);
        blind.usage.cachedTokens.reset();
        builder.addTrial(blind);
        builder.add(SkipRecord{{"r1", 2048}, "too-slow", "Too slow."});
        SweepDocument document;
        SweepSelection selection(document);
        GridModel grid(selection);
        const QAbstractItemModelTester tester(&grid);
        document.showSession(builder.session(), "s", SweepDocument::State::Running);
        const auto cell = [&](int tier) { return *grid.cellAt(grid.indexOf({"r1", tier})); };
        QCOMPARE(cell(256).mark, GridCell::Mark::None);
        QCOMPARE(cell(512).mark, GridCell::Mark::Unproven);
        QCOMPARE(cell(2048).text, "too slow");

        const QSignalSpy repaints(&grid, &GridModel::dataChanged);
        const Progress reading{.cell = CellKey{"r1", 1024}, .streams = {{0.43}}};
        document.setProgress(reading);
        document.setProgress(reading);
        QCOMPARE(cell(1024).prefillShare, 0.43);
        QCOMPARE(repaints.size(), 1);
    }

    void theLibraryKeepsTheDraftAboveAnySearch()
    {
        LibraryModel library;
        const QAbstractItemModelTester tester(&library);
        library.setEntries(
            {{"a", "Quants", "studio-a", QDateTime({2026, 3, 4}, {12, 0})}, {"b", "Quants", "studio-b"}});
        library.setSearch("march quants");
        QCOMPARE(library.rowCount(), 2);
        QCOMPARE(library.indexOf("a").row(), 1);
        QVERIFY(!library.indexOf("b").isValid());
    }
};

TWINBENCH_SUITE(SweepEditing)
#include "sweep_editing_test.moc"
