#include "app/desktop/health/health_controller.h"
#include "app/health/health_store.h"
#include "app/health/mlx_python.h"
#include "app/platform/paths.h"
#include "app/process/programs.h"
#include "app/settings/settings.h"
#include "app/storage/machine_lock.h"
#include "models/health/probe_files.h"
#include "tests/desktop/health/stand_in_mac.h"
#include "tests/desktop/page_checks.h"
#include "tests/desktop/window_fixture.h"
#include "tests/support/played_tools.h"
#include "tests/support/recorded_probes.h"
#include "tests/support/run_sweep.h"
#include "tests/support/scripted_server.h"
#include "tests/support/session_builder.h"
#include "tests/support/test_main.h"
#include "ui/common/banner.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/export/picture_view.h"
#include "ui/health/health_view.h"
#include "ui/tables/table_view.h"
#include "ui/window/main_window.h"
#include "ui/window/run_bar.h"

#include <QCheckBox>
#include <QDir>
#include <QLabel>
#include <QMenu>
#include <QProgressBar>
#include <QScrollBar>
#include <QTabBar>
#include <QTest>
#include <QThreadPool>

namespace twinbench::test {

class HealthPageTest : public QObject {
    Q_OBJECT

    static HealthView& openHealth(const WindowFixture& fixture)
    {
        auto& view = named<HealthView>(fixture.window(), "Health");
        fixture.workbench().showPage(&view);
        return view;
    }

    static void waitForVerdict(const HealthView& view, const QString& verdict)
    {
        waitUntil([&] { return named<QLabel>(view, "Verdict").text() == verdict; }, qPrintable(verdict));
    }

    static ChartSpec chartTitled(const HealthView& view, const QString& words)
    {
        for (const PictureView* figure : view.findChildren<PictureView*>()) {
            if (const auto* chart = std::get_if<ChartSpec>(&figure->picture()); chart && chart->title.contains(words))
                return *chart;
        }
        return {};
    }

    /// Its GPU is no faster than its CPU, so that the check is bad however quiet this machine is.
    static void playFallback(const WindowFixture& fixture)
    {
        playTool(fixture.path(""), mlxPythonName, "repeats gpu-matmul 900; repeats mlx-cpu-matmul 900");
    }

    /// A CPU probe that hangs, and that takes SIGTERM as a cue to wait until the test makes the file "may-end".
    static QByteArray slowToStop(const WindowFixture& fixture)
    {
        return "trap \"until [ -e '" + fixture.path("may-end").toUtf8() + "' ]; do sleep 0.05; done; exit\" TERM\n" +
               hangScript(fixture.path("pids"));
    }

private slots:
    void aTwinsFileShowsTheLatestCheckForWhatItIs()
    {
        const WindowFixture fixture;
        QVERIFY(keepProbe(studioProbe({3.3, 2.4, 1}, 2)));
        QVERIFY(keepWarmUp({QDateTime::currentDateTimeUtc(), "studio-a", "<b>model</b>", 2560, 350}));
        HealthView& view = openHealth(fixture);
        waitForVerdict(view, "No reference yet");
        waitUntil([&] { return !chartTitled(view, "warm-up").isEmpty(); }, "the warm-ups");

        fixture.workbench().openFile(fixture.write("twin.json", probeJson(studioProbe({}, 1, "studio-b"))));
        waitForVerdict(view, "Wedged clock");
        QCOMPARE(std::get<BarSpec>(copiedFigure(view, view)).bars.size(), size_t{8});
        QCOMPARE(sizeWhenSmall(fixture), QSize(1100, 700));
        QCOMPARE(tabStopsOf(view), (QStringList{"Check Now", "Sustained Check", "Twin", "More",
                                                "Check before each sweep", "Health details", "Readings",
                                                "What the figure shows", "Copy", "Save…", "Figure of the check"}));
        QTest::keyClick(&named<TableView>(view, "Readings"), Qt::Key_Down);
        QVERIFY(std::get<ChartSpec>(copiedFigure(view, view)) == chartTitled(view, "every sample"));
        QCOMPARE(chartTitled(view, "every sample").series.size(), size_t{2});
        QCOMPARE(loadProbeHistory().value(0).reference.name, "studio-b");
        QCOMPARE(keptTwinProbe()->machine.name, "studio-b");
    }

    void onlySessionsWithACheckAreOfferedAsTwins()
    {
        WindowFixture fixture;
        QDir().mkpath(libraryFolder());
        SessionBuilder checked(planOf({"a"}, {1024}), "checked-one");
        checked.add(studioProbe({}, 1, "checked-one"));
        fixture.write("sessions/checked.twinbench", checked.bytes());
        fixture.write("sessions/bare.twinbench", SessionBuilder(planOf({"a"}, {1024}), "bare-one").bytes());
        fixture.restart();
        QMenu& menu = openHealth(fixture).twinMenu();
        const auto offered = [&] {
            emit menu.aboutToShow();
            QString titles;
            for (const QAction* action : menu.actions())
                titles += action->text();
            return titles;
        };
        QTRY_VERIFY(offered().contains("checked-one"));
        QVERIFY(!offered().contains("bare-one"));
    }

    void powermetricsIsRefusedBeforeAnyLoadIfNothingCanUseTheGpu()
    {
        const WindowFixture fixture;
        rememberProgram(mlxPythonName, "/bin/false");
        const HealthView& view = openHealth(fixture);
        fixture.trigger("Confirm with powermetrics…");
        waitUntil([&] { return named<Banner>(view, "Health notice").message().contains("needs MLX"); }, "the refusal");
        QVERIFY(!fixture.window().findChild<FormDialog*>());
        QCOMPARE(machineHolders(), "");
    }

    void aCheckJoinsTheHistoryUnlessItIsStopped()
    {
        const WindowFixture fixture;
        playFallback(fixture);
        const HealthView& view = openHealth(fixture);
        click(view, "Sustained Check");
        waitForVerdict(view, "Checking…");
        QVERIFY(named<QProgressBar>(view, "Progress").isVisible());
        click(view, "Stop Check");
        waitForVerdict(view, "Not checked yet");
        click(view, "Check Now");
        waitUntil([&] { return view.shownProbe() != nullptr; }, "the check");
        QCOMPARE(loadProbeHistory().size(), 1);
        QVERIFY(!view.shownProbe()->sustained);
        QVERIFY(!named<QProgressBar>(view, "Progress").isVisible());
        QVERIFY(!chartTitled(view, "every sample").isEmpty());
    }

    void stopReturnsAtOnceAndHoldsTheMachineUntilTheToolsHaveGone()
    {
        const WindowFixture fixture;
        const PlayedCpuProbe cpu(fixture.path(""), slowToStop(fixture));
        const HealthView& view = openHealth(fixture);
        click(view, "Check Now");
        waitUntil([&] { return !processIdsIn(fixture.path("pids")).isEmpty(); }, "the tool");
        click(view, "Stop Check");
        QCOMPARE(named<QLabel>(view, "Verdict").text(), "Stopping…");
        QVERIFY(machineHolders().startsWith("a hardware check in the window"));
        fixture.write("may-end", {});
        waitForVerdict(view, "Not checked yet");
        QCOMPARE(machineHolders(), "");
        QTRY_COMPARE(stillRunning(fixture.path("pids")), QStringList());
        QVERIFY(loadProbeHistory().isEmpty());
    }

    void aSweepStartsOnlyWhenTheStoppedCheckHasGone()
    {
        const WindowFixture fixture;
        const ScriptedServer server;
        const PlayedCpuProbe cpu(fixture.path(""), slowToStop(fixture));
        fixture.workbench().showPlan(planFor(server.url(), {256}, "scripted-7b-Q4_K_M"));
        auto& view = named<HealthView>(fixture.window(), "Health");
        emit view.checkRequested(false);
        waitUntil([&] { return !processIdsIn(fixture.path("pids")).isEmpty(); }, "the tool");
        click(fixture.window(), "Run");
        click(fixture.dialog("Stop the work on the Health page?"), "Stop It and Run");
        QVERIFY(!fixture.workbench().isSweepRunning());
        fixture.write("may-end", {});
        waitUntil([&] { return fixture.document().session().end().has_value(); }, "the sweep");
        QCOMPARE(fixture.document().session().end()->reason, RunEnd::Finished);
    }

    void aCheckIsRefusedWhileSomethingElseMeasures()
    {
        const WindowFixture fixture;
        const PlayedCpuProbe cpu(fixture.path(""), PlayedCpuProbe::readings());
        playFallback(fixture);
        const HealthView& view = openHealth(fixture);
        const Banner& banner = named<Banner>(view, "Health notice");
        {
            const MachineLock other("a sweep on the command line");
            click(view, "Check Now");
            QVERIFY2(banner.message().contains("a sweep on the command line"), qPrintable(banner.message()));
            QCOMPARE(named<QLabel>(view, "Verdict").text(), "Not checked yet");
            QCOMPARE(other.others(), "");
        }
        click(view, "Check Now");
        waitUntil([&] { return view.shownProbe() != nullptr; }, "the check");
        QCOMPARE(banner.message(), "");
        QCOMPARE(machineHolders(), "");
    }

    void theHistoryIsJudgedAgainWithoutTheWindowsThread()
    {
        const WindowFixture fixture;
        QVERIFY(keepProbe(studioProbe({3.3, 2.4, 1}, 2)));
        const HealthView& view = openHealth(fixture);
        waitForVerdict(view, "No reference yet");
        auto* controller = view.findChild<HealthController*>();
        QVERIFY(controller->takeFile(fixture.write("twin.json", probeJson(studioProbe({}, 1, "studio-b")))));
        // No event is delivered during this wait, so whatever has happened by its end happened on a worker.
        QThreadPool::globalInstance()->waitForDone();
        QCOMPARE(loadProbeHistory().value(0).reference.name, "studio-b");
        waitForVerdict(view, "Wedged clock");
    }

    void aBadCheckAsksBeforeTheSweep()
    {
        const WindowFixture fixture;
        const ScriptedServer server;
        const StandInMac wedged(fixture, {.atWork = {1, 0, 0}, .matmulGflops = 6000});
        fixture.workbench().settings().set(setting::probeBeforeSweep, true);
        fixture.workbench().showPlan(planFor(server.url(), {256}, "scripted-7b-Q4_K_M"));
        click(fixture.window(), "Run");
        const FormDialog& question = fixture.dialog("Go on measuring on this machine?");
        QVERIFY(server.completions().isEmpty());
        click(question, "Go On");
        waitUntil([&] { return !fixture.workbench().isSweepRunning(); }, "the sweep");
        QCOMPARE(fixture.document().session().end()->reason, RunEnd::Finished);
        QCOMPARE(fixture.document().session().machineLog().probes.size(), 1);
        QVERIFY(hasCode(fixture.document().session().cell({"r1", 256})->findings, FindingCode::MachineSuspect));
    }

    void pauseButtonFollowsASweepThatPausesAndGoesOnByItself()
    {
        const WindowFixture fixture;
        RunBar& bar = fixture.workbench().mainWindow().runBar();
        bar.setProgress(Progress{.paused = true});
        QCOMPARE(bar.actions().at(1)->text(), "Continue");
        bar.setProgress(Progress());
        QCOMPARE(bar.actions().at(1)->text(), "Pause");
    }
};

TWINBENCH_SUITE(HealthPageTest)

} // namespace twinbench::test

#include "health_page_test.moc"
