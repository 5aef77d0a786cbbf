#include "app/platform/paths.h"
#include "app/storage/files.h"
#include "app/storage/session_file.h"
#include "models/plan/plan_json.h"
#include "models/schedule/forecast.h"
#include "tests/desktop/window_fixture.h"
#include "tests/support/scripted_server.h"
#include "tests/support/session_builder.h"
#include "tests/support/test_main.h"
#include "ui/charts/chart_view.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/export/export_dialog.h"
#include "ui/grid/grid_view.h"

#include <QDirIterator>
#include <QLabel>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSignalSpy>
#include <QTest>
#include <QTreeWidget>

using namespace twinbench;
using namespace twinbench::test;

namespace {

Plan planOn(const ScriptedServer& server, int trials = 2)
{
    Plan plan = planOf({"scripted-7b-Q4_K_M"}, {256, 512});
    plan.servers["local"].url = server.url();
    plan.trials = trials;
    plan.outputTokens = 17;
    return plan;
}

Script steadyScript()
{
    return {.decodeTps = 400};
}

} // namespace

class RunningInTheWindow : public QObject {
    Q_OBJECT

    std::unique_ptr<WindowFixture> m_app;

    int roundsDone() const { return workLeftIn(m_app->document().session()).roundsDone; }

    void runUntilATrialIsDone(const ScriptedServer& server, int trials)
    {
        m_app->document().resetDraft(planOn(server, trials), false);
        click(m_app->window(), "Run");
        waitUntil([&] { return roundsDone() > 0; }, "a trial");
    }

private slots:
    void init() { m_app = std::make_unique<WindowFixture>(); }
    void cleanup() { m_app.reset(); }

    void runFillsTheGridAndExportsCsv()
    {
        const ScriptedServer server(steadyScript());
        m_app->document().resetDraft(planOn(server), false);
        m_app->runToEnd();
        const QModelIndex cell = m_app->grid().model()->index(0, GridModel::FirstTierColumn + 1);
        QCOMPARE(m_app->grid().gridModel().cellAt(cell)->kind, GridCell::Kind::Measured);
        const auto curves = std::get<ChartSpec>(m_app->picture());
        QCOMPARE(curves.series.size(), 1);
        QCOMPARE(curves.series[0].points.size(), 2);
        QVERIFY(curves.series[0].points[0].interval);
        QVERIFY(named<QLabel>(m_app->window(), "Status").text().startsWith("Finished"));
        QVERIFY(m_app->document().path().startsWith(libraryFolder()));

        m_app->trigger("Table…");
        const auto* preview = m_app->window().findChild<ExportDialog*>();
        const QList<QPushButton*> buttons = preview->findChildren<QPushButton*>();
        const auto canSave = [](const QPushButton* button) { return button->text() == "Save…" && button->isEnabled(); };
        waitUntil([&] { return std::any_of(buttons.begin(), buttons.end(), canSave); }, "the preview");
        m_app->chooseFile(m_app->path("cells.csv"), [&] { click(*preview, "Save…"); });
        waitUntil([&] { return QFile::exists(m_app->path("cells.csv")); }, "the file");
        const QList<QByteArray> lines = readFile(m_app->path("cells.csv"), 1 << 20)->trimmed().split('\n');
        QCOMPARE(lines.size(), 5);
        const QList<QByteArray> columns = lines[0].split(',');
        const QList<QByteArray> line = lines[2].split(',');
        QCOMPARE(line[columns.indexOf("context")], "512");
        QCOMPARE(line[columns.indexOf("mode")], "uncached");
        QCOMPARE(line[columns.indexOf("cache_proof")], "counter");
        const double shown = *m_app->grid().gridModel().cellAt(cell)->value;
        QVERIFY(std::abs(line[columns.indexOf("decode_tps")].toDouble() / shown - 1) < 1e-3);
    }

    void aFinishedSessionGrowsAndRunsAgain()
    {
        const ScriptedServer server(steadyScript());
        m_app->document().resetDraft(planOn(server, 1), false);
        m_app->runToEnd();
        const QString path = m_app->document().path();
        m_app->grid().setCurrentIndex(m_app->grid().model()->index(0, GridModel::FirstTierColumn));
        m_app->trigger("Measure Again");
        m_app->document().edit("Add Tier", withTypedTiers(m_app->document().plan(), "1K"));
        m_app->runToEnd("Resume");
        const Session grown = loadSession(path)->session;
        QCOMPARE(grown.cell({"r1", 256})->roundsAccepted, 2);
        QCOMPARE(grown.cell({"r1", 512})->roundsAccepted, 1);
        QCOMPARE(grown.cell({"r1", 1024})->roundsAccepted, 1);

        m_app->runToEnd("Run Again");
        QVERIFY(m_app->document().path() != path);
        QCOMPARE(roundsDone(), 6);
        QCOMPARE(loadSession(path)->session.lastNumber(), grown.lastNumber());
    }

    void pauseStopAndResumeAfterARestart()
    {
        const ScriptedServer server(steadyScript());
        runUntilATrialIsDone(server, 8);
        click(m_app->window(), "Pause");
        waitUntil([&] { return m_app->document().progress().paused; }, "the pause");
        const QString path = m_app->document().path();
        const int paused = roundsDone();
        // Another session can be looked at meanwhile, but not run.
        m_app->workbench().showSession({});
        QVERIFY(!m_app->action("Run").isEnabled());
        m_app->workbench().showSession(path);
        QCOMPARE(roundsDone(), paused);
        click(m_app->window(), "Continue");
        waitUntil([&] { return roundsDone() > paused; }, "another trial");
        m_app->runToEnd("Stop");

        m_app->restart();
        m_app->open(path);
        QVERIFY(m_app->banner("State").contains("was stopped after"));
        m_app->runToEnd("Resume");
        QCOMPARE(roundsDone(), 32);
        QCOMPARE(m_app->document().cell({"r1", 512})->roundsAccepted, 8);
    }

    void quittingMidRunAsks()
    {
        const ScriptedServer server(steadyScript());
        runUntilATrialIsDone(server, 1000);
        QVERIFY(!m_app->window().close());
        click(m_app->dialog("Stop the sweep and quit?"), "Cancel");
        QVERIFY(m_app->workbench().isSweepRunning());
        QVERIFY(!m_app->window().close());
        click(m_app->dialog("Stop the sweep and quit?"), "Stop and Quit");
        waitUntil([&] { return !m_app->window().isVisible(); }, "the window to close");
        QCOMPARE(loadSession(m_app->document().path())->session.end()->reason, RunEnd::Stopped);
    }

    void aServerThatIsDownLeavesThePlanAndNoFile()
    {
        Plan plan = planOf({"any"}, {256});
        plan.servers["local"].url = "http://127.0.0.1:" + QString::number(unusedPort());
        m_app->document().resetDraft(plan, false);
        m_app->runToEnd();
        QVERIFY(m_app->takeProblem().contains(plan.servers["local"].url.section('/', -1)));
        QCOMPARE(m_app->document().state(), SweepDocument::State::Draft);
        QCOMPARE(m_app->document().plan(), plan);
        QVERIFY(QDir(libraryFolder()).isEmpty());
    }

    void aFilesCommandsAreShownAndAskedAboutOnce()
    {
        const QString trace = m_app->path("it-ran");
        Plan plan = planOf({"model"}, {256});
        plan.servers["local"] = {.launch = {"/bin/sh", "-c", "echo {port} > " + trace}};
        const QString file = m_app->write("plan.json", serializePlan(plan));
        m_app->workbench().openFile(file);
        click(m_app->window(), "Run");
        FormDialog& question = m_app->dialog("Run these commands?");
        QCOMPARE(named<QPlainTextEdit>(question, "Commands").toPlainText(),
                 "/bin/sh -c 'echo {port} > " + trace + '\'');
        QTest::keyClick(&question, Qt::Key_Return);
        QVERIFY(!m_app->workbench().isSweepRunning());

        // The plan is still a stranger's when it comes back as the last one.
        m_app->restart();
        QSignalSpy ended(&m_app->workbench(), &PageHost::sweepEnded);
        click(m_app->window(), "Run");
        QVERIFY(!QFile::exists(trace));
        click(m_app->dialog("Run these commands?"), "Run Commands");
        waitUntil([&] { return !ended.isEmpty(); }, "the failed start");
        QVERIFY(QFile::exists(trace));

        m_app->restart();
        m_app->workbench().openFile(file);
        m_app->runToEnd();
        m_app->restart();
        plan.servers["local"].env["EXTRA"] = "1";
        m_app->workbench().openFile(m_app->write("plan.json", serializePlan(plan)));
        click(m_app->window(), "Run");
        QVERIFY(named<QPlainTextEdit>(m_app->dialog("Run these commands?"), "Commands")
                    .toPlainText()
                    .startsWith("EXTRA=1"));
    }

    void aTypedKeyIsUsedAndReachesNoFile()
    {
        const QByteArray key = "typed-key-0123456789";
        Script script = steadyScript();
        script.apiKey = key;
        const ScriptedServer server(script);
        m_app->document().resetDraft({.contexts = {256}, .trials = 1, .outputTokens = 17}, false);
        m_app->trigger("Add Server…");
        FormDialog& dialog = m_app->dialog("Add Server");
        type(dialog, "URL", "127.0.0.1:" + QString::number(server.port()) + "/v1");
        click(dialog, "Connect");
        waitUntil([&] { return !dialog.problem().isEmpty(); }, "the refusal");
        QVERIFY2(dialog.problem().contains("key"), qPrintable(dialog.problem()));
        type(dialog, "API key", key);
        click(dialog, "Connect");
        auto& servers = named<QListWidget>(m_app->window(), "Servers");
        waitUntil([&] { return servers.count() == 1; }, "the server");

        servers.setCurrentRow(0);
        m_app->trigger("Add Models from This Server…");
        FormDialog& picker = m_app->dialog("Add Models");
        named<QTreeWidget>(picker, "Models").selectAll();
        click(picker, "Add 1 Model");
        m_app->runToEnd();
        QCOMPARE(m_app->document().cell({"r1", 256})->roundsAccepted, 1);

        m_app->restart();
        QVERIFY(!m_app->document().catalogue().servers.value(0).problem.isEmpty());
        int files = 0;
        for (QDirIterator file(m_app->path({}), QDir::Files, QDirIterator::Subdirectories); file.hasNext(); ++files)
            QVERIFY2(!readFile(file.next(), 1 << 24)->replace('\0', "").contains(key), qPrintable(file.filePath()));
        QVERIFY(files >= 2);
    }

    void theFirstPlanIsTheAnalystsOwnModelIfThereIsOne()
    {
        QVERIFY(m_app->document().plan().rows.first().id.startsWith("reference:"));
        const ScriptedServer server;
        qputenv("TWINBENCH_PORTS", QByteArray::number(server.port()));
        m_app->restart();
        qputenv("TWINBENCH_PORTS", "none");
        QCOMPARE(named<QListWidget>(m_app->window(), "Servers").count(), 1);
        QCOMPARE(m_app->document().plan().rows.size(), 1);
        QCOMPARE(m_app->document().plan().rows.first().id, "scripted-7b-Q4_K_M");
        QVERIFY(server.completions().isEmpty());

        m_app->document().edit("Cold", withCold(m_app->document().plan(), true));
        QCOMPARE(m_app->grid().model()->index(0, GridModel::FirstTierColumn).data(), "no restart");
        QVERIFY(!m_app->action("Run").isEnabled());
        QVERIFY(m_app->banner("State").contains("neither restarted nor unloaded"));
    }

    void aLongPrefillIsDrawnBesideTheFigureUntilTheRunEnds()
    {
        const ScriptedServer server(steadyScript());
        m_app->document().resetDraft(planOn(server, 1), false);
        m_app->runToEnd();
        SweepDocument& document = m_app->document();
        const auto& curve = named<ChartView>(m_app->window(), "Running prefill");
        const auto report = [&](qint64 apartUs) {
            const PrefillReports reports{{4096, 3072, 2048, 1024}, {apartUs, 2 * apartUs, 3 * apartUs, 5 * apartUs}};
            document.setProgress(
                {.cell = CellKey{"r1", 4096}, .streams = {{.prefill = reports, .promptTokens = 4096}}});
        };
        document.beginRun(document.path());
        report(100'000);
        QVERIFY(!curve.isVisible());
        report(1'000'000);
        QTRY_VERIFY(curve.isVisible());
        QCOMPARE(curve.spec().series.front().points.back().x, 3072.0);
        QCOMPARE(curve.spec().series.front().points.back().y, 512.0);
        document.setState(SweepDocument::State::Saved);
        QTRY_VERIFY(!curve.isVisible());
    }
};

TWINBENCH_SUITE(RunningInTheWindow)
#include "running_test.moc"
