#include "app/async/run_to_completion.h"
#include "app/health/mlx_python.h"
#include "app/settings/settings.h"
#include "app/storage/model_files.h"
#include "models/health/diagnosis.h"
#include "models/health/probe_series.h"
#include "models/plan/default_plan.h"
#include "tests/desktop/health/stand_in_mac.h"
#include "tests/support/run_program.h"
#include "tests/support/test_main.h"
#include "ui/dialogs/form_dialog.h"

#include <QLabel>
#include <QSignalSpy>
#include <QTest>

namespace twinbench::test {

/// From Run to the answer in the real window, on a stand-in for a Mac.
class FirstDayOnAMacTest : public QObject {
    Q_OBJECT

    std::optional<WindowFixture> m_app;
    std::optional<StandInMac> m_mac;

    /// btop's issue 1833 saw this on an M4 Max, from the display alone.
    static constexpr GpuState drawing{0.67, 338, 0.27};

    static Plan smallPlan(const QList<int>& contexts = {256})
    {
        Plan plan = defaultPlan();
        plan.rows = {{.server = llamaServerName, .id = ReferenceModel{ReferenceSize::Small, ReferenceQuant::Q4}.id()}};
        plan.assignRowKeys();
        plan.contexts = contexts;
        plan.trials = 1;
        plan.outputTokens = 4;
        return plan;
    }

    void switchOn(const MacScript& script, const Plan& plan, bool checksHardware = true)
    {
        m_mac.emplace(*m_app, script);
        m_app->workbench().settings().set(setting::probeBeforeSweep, checksHardware);
        m_app->document().resetDraft(plan, false);
    }

    const ProbeRecord& check() const
    {
        const auto& probes = m_app->document().session().machineLog().probes;
        if (probes.isEmpty())
            throw std::runtime_error("the session holds no check");
        return probes.first().record;
    }

    CellResult cell(const QString& row, int context) const
    {
        const CellResult* found = m_app->document().cell({row, context});
        return found ? *found : CellResult();
    }

    QString shownText() const
    {
        QStringList texts;
        for (const QLabel* label : m_app->window().findChildren<QLabel*>()) {
            if (label->isVisible())
                texts << label->text();
        }
        return texts.join('\n');
    }

    /// Leaves a picture for a person to look at, if TWINBENCH_PICTURES names a folder.
    void keepPicture() const
    {
        if (const QString folder = qEnvironmentVariable("TWINBENCH_PICTURES"); !folder.isEmpty())
            m_app->window().grab().save(folder + '/' + QTest::currentTestFunction() + ".png");
    }

private slots:
    void init() { m_app.emplace(); }

    void cleanup()
    {
        keepPicture();
        m_app.reset();
        m_mac.reset();
    }

    void theFirstLaunchWaitsForTheShadersAndDrawsAChart()
    {
        // The longest of the published first launches took 9.1 s.
        Plan plan = smallPlan({256, 512});
        plan.outputTokens = defaultPlan().outputTokens;
        switchOn({.compileSeconds = 9}, plan);
        if (runToCompletion(findMlxPython()))
            QSKIP("This machine's own Python has MLX, which the check would use.");
        const QSignalSpy ended(&m_app->workbench(), &PageHost::sweepEnded);
        click(m_app->window(), "Run");
        waitUntil([&] { return shownText().contains("Waking the GPU"); }, "the step's name");
        waitUntil([&] { return !ended.isEmpty(); }, "the sweep");

        QCOMPARE(nameOf(verdictOf(check())), "no-reference");
        QCOMPARE(computeSeries(check())->kind, "llama-server, 1B Q4_0, 256 tokens, MTL");
        QCOMPARE(check().machine.gpuMemoryBytes, StandInMac::gpuMemoryMib << 20);
        QTRY_VERIFY(headingsOf(m_app->picture()).title.contains("Reference 10M"));
        for (const FindingCode code : {FindingCode::MachineSuspect, FindingCode::OnCpu, FindingCode::OffloadUntold})
            QVERIFY2(!hasCode(cell("r1", 512).findings, code), qPrintable(nameOf(code)));
        const Offload offload = m_app->document().session().result("r1").visit->server.offload;
        QVERIFY(offload.gpuLayers > 0);
        QCOMPARE(offload.gpuLayers, offload.layers);
    }

    void aServerThatListsNothingIsNoSignOfACpuFallback()
    {
        switchOn({.listsDevices = false}, smallPlan());
        m_app->runToEnd();
        QCOMPARE(nameOf(verdictOf(check())), "no-reference");
        QVERIFY(shownText().contains("whether or not they fit"));
        QVERIFY(cell("r1", 256).ttftMs);
        QVERIFY(!hasCode(cell("r1", 256).findings, FindingCode::MachineSuspect));
    }

    void aDesktopThatIsDrawingIsNotBusy_data()
    {
        QTest::addColumn<bool>("macmonAnswers");
        QTest::newRow("with macmon") << true;
        QTest::newRow("by ioreg alone") << false;
    }

    void aDesktopThatIsDrawingIsNotBusy()
    {
        QFETCH(const bool, macmonAnswers);
        switchOn({.macmonAnswers = macmonAnswers, .atRest = drawing, .matmulGflops = 18'000}, smallPlan());
        m_app->runToEnd();
        const Diagnosis diagnosis = diagnose(check());
        QCOMPARE(nameOf(diagnosis.verdict), "no-reference");
        QVERIFY(diagnosis.evidence.join(' ').contains(macmonAnswers ? "67% active at rest, but at a low clock"
                                                                    : "macmon would tell"));
        QVERIFY(!hasCode(cell("r1", 256).findings, FindingCode::MachineSuspect));
    }

    void anotherGpuJobMarksAFirstChartButDoesNotHoldItUp()
    {
        switchOn({.atRest = {0.98, 1398, 45}, .matmulGflops = 18'000}, smallPlan());
        m_app->runToEnd();
        QCOMPARE(nameOf(verdictOf(check())), "busy");
        QVERIFY(cell("r1", 256).ttftMs);
        QVERIFY(hasCode(cell("r1", 256).findings, FindingCode::MachineSuspect));
    }

    void aWedgedClockIsFoundBehindADrawingDesktop()
    {
        switchOn({.atRest = drawing, .atWork = {1, 0, 0}, .matmulGflops = 6000}, smallPlan());
        click(m_app->window(), "Run");
        const FormDialog& question = m_app->dialog("Go on measuring on this machine?");
        QCOMPARE(nameOf(verdictOf(check())), "wedged-clock");
        QVERIFY2(shownText().contains(diagnose(check()).nextStep), qPrintable(shownText()));
        QCOMPARE(m_mac->launches(), QStringList());
        click(question, "Stop the Sweep");
        waitUntil([&] { return !m_app->workbench().isSweepRunning(); }, "the sweep");
    }

    void aModelOverTheGpuLimitIsNotLaunchedAndTheSettingIsNamed()
    {
        Plan plan = smallPlan({256, 4096});
        const QString large = m_app->path("large-Q4_0.gguf");
        plan.rows << RowSpec{.server = llamaServerName, .id = large};
        plan.assignRowKeys();
        switchOn({}, plan, false);
        // More than the GPU's 51.5 GB, and less than the machine's usable 61.8 GB. The file is nearly all hole.
        QVERIFY(QFile::copy(referenceModelPath({ReferenceSize::Small, ReferenceQuant::Q4}), large));
        QVERIFY(QFile::resize(large, 55'000'000'000));
        m_app->runToEnd();
        QVERIFY(cell("r1", 256).ttftMs);
        QCOMPARE(cell("r2", 256).skip.value_or(Finding()).code, FindingCode::TooBig);
        QCOMPARE(m_mac->launches().filter(large), QStringList());
        QTRY_VERIFY2(shownText().contains("sudo sysctl iogpu.wired_limit_mb=5"), qPrintable(shownText()));
        QVERIFY(cell("r2", 4096).skip != cell("r2", 256).skip);

        m_mac->setGpuMemory(56'000);
        const ProgramRun resumed = runTwinbench({"run", "--no-probe", "--resume", m_app->document().path()});
        QVERIFY2(resumed.exitCode == 0, qPrintable(resumed.err));
        QVERIFY(!m_mac->launches().filter(large).isEmpty());
    }

    void weightsOnTheCpuAreMarked()
    {
        Plan plan = smallPlan();
        for (const QStringList& arguments : {QStringList{"--fit", "on"}, {"--fit", "on", "-lv", "4"}})
            plan.rows << RowSpec{.server = llamaServerName, .id = plan.rows.first().id, .setup = {.args = arguments}};
        plan.assignRowKeys();
        switchOn({}, plan, false);
        m_app->runToEnd();
        QVERIFY(!hasCode(cell("r1", 256).findings, FindingCode::OffloadUntold));
        QVERIFY(hasCode(cell("r2", 256).findings, FindingCode::OffloadUntold));
        QVERIFY(hasCode(cell("r3", 256).findings, FindingCode::OnCpu));
        QCOMPARE(m_app->document().session().result("r3").visit->server.offload.gpuLayers, 3);
    }

    void aModelThatRunsOutOfMemoryAtOnceHasFailed()
    {
        switchOn({.outOfMemoryAt = 1}, smallPlan(), false);
        m_app->runToEnd();
        QVERIFY(cell("r1", 256).hasFailed());
        QVERIFY2(hasCode(cell("r1", 256).findings, FindingCode::OutOfMemory), qPrintable(shownText()));
        QTRY_VERIFY2(shownText().contains("Insufficient Memory"), qPrintable(shownText()));
    }

    void aServerThatRanOutOfMemoryIsRestartedAndTheCauseNamed_data()
    {
        QTest::addColumn<int>("limit");
        QTest::addColumn<QString>("where");
        QTest::newRow("in a trial") << 4000 << "at 4K";
        QTest::newRow("in the warm-up") << 2000 << "during a warm-up of 2,560 tokens";
    }

    void aServerThatRanOutOfMemoryIsRestartedAndTheCauseNamed()
    {
        QFETCH(const int, limit);
        QFETCH(const QString, where);
        switchOn({.outOfMemoryAt = limit}, smallPlan({256, 4096, 8192}), false);
        m_app->runToEnd();
        QVERIFY2(cell("r1", 256).ttftMs, qPrintable(shownText()));
        QVERIFY(!cell("r1", 4096).ttftMs);
        QVERIFY(cell("r1", 8192).rounds.empty());
        QVERIFY(cell("r1", 8192).skip.value_or(Finding()).detail.contains("out of memory " + where));
        QCOMPARE(m_mac->launches().size(), 2);
        QTRY_VERIFY2(shownText().contains("sudo sysctl iogpu.wired_limit_mb="), qPrintable(shownText()));
    }
};

TWINBENCH_SUITE(FirstDayOnAMacTest)

} // namespace twinbench::test

#include "first_day_test.moc"
