// The window's speed targets. Each part runs in a process of its own, so that start-up and memory are a user's.
// `window_bench start`, `open`, `sweep` or `grid` runs one part.

#include "app/desktop/workbench.h"
#include "app/platform/paths.h"
#include "app/runner/sweep_job.h"
#include "app/settings/settings.h"
#include "app/storage/session_file.h"
#include "models/records/record_json.h"
#include "tests/bench/report.h"
#include "tests/support/quant_grid.h"
#include "tests/support/scripted_server.h"
#include "tests/support/twin_sessions.h"
#include "ui/grid/grid_view.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/main_window.h"
#include "ui/window/run_bar.h"

#include <QApplication>
#include <QDir>
#include <QProcess>
#include <QTemporaryDir>

#include <sys/resource.h>

#include <chrono>

using namespace twinbench;
using namespace twinbench::test;

namespace {

constexpr int patienceMs = 120'000;

/// On a clock that all processes share.
double nowMs()
{
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double cpuMs()
{
    return 1000.0 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

double peakMib()
{
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) / (QSysInfo::kernelType() == "darwin" ? 1 << 20 : 1 << 10);
}

/// Sleeps until a condition holds, at almost no cost to the figures.
void await(const std::function<bool()>& condition, int pollMs)
{
    QEventLoop loop;
    QTimer poll;
    QObject::connect(&poll, &QTimer::timeout, &loop, [&] { condition() ? loop.quit() : void(); });
    poll.start(pollMs);
    QTimer::singleShot(patienceMs, &loop, [] { qFatal("The benchmark waited too long."); });
    loop.exec();
}

/// Times every event of the window's thread.
class TimedApplication : public QApplication {
public:
    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override
    {
        if (QThread::currentThread() != thread())
            return QApplication::notify(receiver, event);
        const bool paints = event->type() == QEvent::Paint;
        const double start = nowMs();
        const bool handled = QApplication::notify(receiver, event);
        longestMs = std::max(longestMs, nowMs() - start);
        paintCount += paints;
        return handled;
    }

    double longestMs = 0;
    int paintCount = 0;
};

Plan sweepPlan(const QString& url)
{
    Plan plan = planOf({"scripted-7b-Q4_K_M"}, {1024, 4096});
    plan.servers["local"].url = url;
    plan.outputTokens = 129;
    return plan;
}

/// The median decode rate and TTFT over the session's uncached trials at the larger tier.
QList<double> sweepFigures(const QString& path)
{
    const Session session = loadSession(path)->session;
    const CellResult& cell = *session.cell({"r1", 4096});
    return {cell.decodeTps.value().median, cell.ttftMs.value().median};
}

QList<double> measureWithoutWindow(const QString& url)
{
    const QString path = newSessionPath("bare");
    RunRequest request{.plan = sweepPlan(url), .sessionPath = path};
    request.watchHost = true;
    SweepJob job(request);
    bool ended = false;
    QObject::connect(&job, &SweepJob::finished, &job, [&] { ended = true; });
    job.start();
    await([&] { return ended; }, 200);
    return sweepFigures(path);
}

/// The longest event that a new trial causes, as the median of several.
double stallOfNewTrials(TimedApplication& application, SweepDocument& document)
{
    std::vector<double> stalls;
    for (int index = 0; index < 7; ++index) {
        TrialRecord trial = trialOf({"r2", 1024}, 1024 + index, 40, 256);
        trial.trial = 900 + index;
        trial.round = document.session().lastNumber() + 1;
        trial.salt = trial.round;
        application.longestMs = 0;
        document.apply({trial.round, trial});
        await([] { return true; }, 400);
        stalls.push_back(application.longestMs);
    }
    return *median(stalls);
}

/// The longest event that any of an analyst's usual steps causes. Each counts with its median of three.
double stallOfBrowsing(TimedApplication& application, SweepPage& page)
{
    SweepSelection& selection = page.selection();
    GridView& grid = page.grid();
    QList<std::function<void()>> steps{
        [&] { grid.setCurrentIndex(grid.model()->index(8, GridModel::FirstTierColumn + 2)); },
        [&] { selection.clear(); },
        [&] { selection.document().setSlice({Metric::Ttft}); },
        [&] { selection.setFolded("Beta", true); },
        [&] { selection.setFolded("Beta", false); },
        [&] { selection.setNameFilter("q4"); },
        [&] { selection.setNameFilter({}); },
        [&] { selection.document().setSlice({Metric::Decode}); },
        [&] { page.figure().setForm({.asTable = true}); },
    };
    for (const FigureOffer& offer : page.figure().offers())
        steps << [&page, offer] { page.figure().setForm({offer}); };
    steps << [&] { page.figure().setForm({}); };
    std::vector<std::vector<double>> stalls(steps.size());
    for (qsizetype index = 0; index < 3 * steps.size(); ++index) {
        application.longestMs = 0;
        QTimer::singleShot(0, &page, steps[index % steps.size()]);
        await([] { return true; }, 150);
        stalls[index % steps.size()].push_back(application.longestMs);
    }
    double longest = 0;
    for (const std::vector<double>& ofStep : stalls)
        longest = std::max(longest, *median(ofStep));
    return longest;
}

/// Browses a large session, and then measures its last row with every model in the figure.
QList<double> measureLargeGrid(TimedApplication& application, Workbench& workbench, const QString& path)
{
    workbench.showSession(path);
    await([&] { return workbench.openSession() && !workbench.catalogue().searching; }, 200);
    const double browsing = stallOfBrowsing(application, workbench.mainWindow().sweepPage());
    const double cpuBefore = cpuMs();
    const double began = nowMs();
    application.longestMs = 0;
    bool ended = false;
    QObject::connect(&workbench, &PageHost::sweepFinished, &workbench, [&] { ended = true; });
    workbench.resumeSession(path);
    await([&] { return ended; }, 200);
    return {browsing, application.longestMs, 100 * (cpuMs() - cpuBefore) / (nowMs() - began)};
}

QList<double> measurePart(TimedApplication& application, const QString& part, const QString& argument)
{
    if (part == "bare")
        return measureWithoutWindow(argument);
    Workbench workbench;
    workbench.settings().set(setting::probeBeforeSweep, false);
    workbench.mainWindow().show();
    await([&] { return application.paintCount > 0; }, 1);
    const double start = nowMs();
    if (part == "start") {
        await([&] { return workbench.librarySessions().size() >= 1000; }, 1);
        return {start - argument.toDouble(), nowMs() - argument.toDouble()};
    }
    if (part == "grid")
        return measureLargeGrid(application, workbench, argument);
    if (part == "open") {
        workbench.showSession(argument);
        await([&] { return workbench.openSession() != nullptr; }, 2);
        workbench.mainWindow().repaint();
        const QList<double> opening{nowMs() - start, peakMib()};
        return opening + QList{stallOfNewTrials(application, workbench.document())};
    }
    await([&] { return !workbench.catalogue().searching; }, 5);
    workbench.document().resetDraft(sweepPlan(argument), false);
    QCoreApplication::processEvents();
    const double cpuBefore = cpuMs();
    const double began = nowMs();
    application.longestMs = 0;
    workbench.mainWindow().runBar().actions().first()->trigger();
    await([&] { return !workbench.isSweepRunning(); }, 200);
    const QList<double> load{100 * (cpuMs() - cpuBefore) / (nowMs() - began), application.longestMs};
    return sweepFigures(workbench.openSessionPath()) + load;
}

QList<double> inOwnProcess(const QString& part, const QString& argument)
{
    QProcess process;
    process.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    process.start(QCoreApplication::applicationFilePath(), {part, argument});
    if (!process.waitForFinished(patienceMs) || process.exitCode() != 0 || process.exitStatus() != QProcess::NormalExit)
        qFatal("The part “%s” failed.", qPrintable(part));
    QList<double> figures;
    for (const QByteArray& word : process.readAll().simplified().split(' '))
        figures << word.toDouble();
    return figures;
}

/// 25 rows at 8 tiers. It is written line by line, since a child's peak memory can start at its parent's.
void writeLargeSession(const QString& path, int trials)
{
    QStringList models;
    for (int row = 0; row < 25; ++row)
        models << QString("model-%1b-Q4_K_M").arg(row + 1);
    Plan plan = uncachedPlanOf(models, {256, 512, 1024, 2048, 4096, 8192, 16384, 32768});
    plan.trials = trials / 200;
    const SessionBuilder start(plan);
    QFile file(path);
    if (!file.open(QIODevice::WriteOnly))
        qFatal("Cannot write the session.");
    file.write(start.bytes());
    SkewedNoise noise(1);
    qint64 number = start.session().lastNumber();
    for (int index = 0; index < trials; ++index) {
        const int tier = plan.contexts[index % 8];
        TrialRecord trial =
            trialOf({plan.rows[index * 25 / trials].key, tier}, tier * noise.next(0.01), 40 * noise.next(0.01), 256);
        trial.trial = index / 8 % plan.trials + 1;
        trial.round = ++number;
        trial.salt = number;
        file.write(serializeRecord({number, trial}));
    }
}

void benchStart(bench::Report& report)
{
    QDir().mkpath(libraryFolder());
    const QByteArray session = twinSession(uncachedPlanOf({"a", "b", "c"}, {256, 512, 1024, 2048}), "studio").bytes();
    for (int index = 0; index < 1000; ++index) {
        QFile file(libraryFolder() + QString("/%1.twinbench").arg(index));
        if (!file.open(QIODevice::WriteOnly) || file.write(session) < 0)
            qFatal("Cannot fill the library.");
    }
    const auto launch = [] { return inOwnProcess("start", QString::number(nowMs(), 'f', 3)); };
    report.note("1,000 sessions listed, the first time", launch()[1], "ms");
    std::vector<double> paints;
    std::vector<double> lists;
    for (int round = 0; round < 5; ++round) {
        const QList<double> times = launch();
        paints.push_back(times[0]);
        lists.push_back(times[1]);
    }
    report.note("1,000 sessions listed, later (median of 5)", *median(lists), "ms");
    report.atMost("launch to first paint, with them (median of 5)", *median(paints), 300, "ms");
    QDir(libraryFolder()).removeRecursively();
}

void benchOpening(bench::Report& report, const QString& path)
{
    writeLargeSession(path, 10'000);
    const QList<double> small = inOwnProcess("open", path);
    report.atMost("opening 10,000 trials × 256 tokens", small[0], 1000, "ms");
    report.atMost("  peak memory", small[1], 250, "MiB");
    report.atMost("  longest event when a trial joins its 25 rows", small[2], 50, "ms");
    writeLargeSession(path, 100'000);
    const QList<double> large = inOwnProcess("open", path);
    report.atMost("opening 100,000 trials", large[0], 10'000, "ms");
    report.atMost("  peak memory", large[1], 2500, "MiB");
}

void benchSweep(bench::Report& report)
{
    const ScriptedServer server({.prefillTps = 5000, .decodeTps = 100});
    const QList<double> bare = inOwnProcess("bare", server.url());
    const QList<double> shown = inOwnProcess("sweep", server.url());
    report.atMost("sweep at 100 tok/s: longest event on the window's thread", shown[3], 50, "ms");
    report.atMost("  the whole program's share of one core", shown[2], 5, "%");
    report.atMost("  decode, with the window against without", 100 * std::abs(shown[0] / bare[0] - 1), 0.2, "%");
    report.atMost("  TTFT, with the window against without", 100 * std::abs(shown[1] / bare[1] - 1), 0.2, "%");
}

void benchLargeGrid(bench::Report& report, const QString& path)
{
    const ScriptedServer server({.prefillTps = 5000, .decodeTps = 100});
    Plan plan = quantGridPlan(5, {"F16", "Q8_0", "Q6_K", "Q5_K_M", "Q4_K_M", "Q2_K"},
                              {256, 512, 1024, 2048, 4096, 8192, 16384});
    plan.servers["local"].url = server.url();
    plan.rows.last().id = "scripted-7b-Q4_K_M";
    plan.outputTokens = 129;
    QFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(measuredQuantGrid(plan, 29, thisMachineName()).bytes()) < 0)
        qFatal("Cannot write the session.");
    file.close();
    const QList<double> figures = inOwnProcess("grid", path);
    report.atMost("5 models × 6 quants × 7 tiers: longest event while browsing", figures[0], 50, "ms");
    report.atMost("  longest event while it is measured", figures[1], 50, "ms");
    report.atMost("  the whole program's share of one core", figures[2], 5, "%");
}

} // namespace

int main(int argc, char** argv)
{
    if (qEnvironmentVariableIsEmpty("DISPLAY") && QSysInfo::kernelType() == "linux")
        qputenv("QT_QPA_PLATFORM", "offscreen");
    if (argc == 3) {
        TimedApplication application(argc, argv);
        for (const double figure : measurePart(application, argv[1], argv[2]))
            std::printf("%s ", QByteArray::number(figure, 'f', 6).constData());
        return 0;
    }
    const QCoreApplication application(argc, argv);
    const QTemporaryDir home;
    qputenv("TWINBENCH_HOME", home.path().toUtf8());
    qputenv("TWINBENCH_GUARD", TWINBENCH_PROGRAM);
    qputenv("TWINBENCH_PORTS", "none");
    qputenv("TWINBENCH_MODEL_FOLDERS", home.filePath("no-models").toUtf8());
    bench::Report report;
    const auto wanted = [&](const char* name) { return argc == 1 || qstrcmp(argv[1], name) == 0; };
    if (wanted("start"))
        benchStart(report);
    if (wanted("open"))
        benchOpening(report, home.filePath("large.twinbench"));
    if (wanted("sweep"))
        benchSweep(report);
    if (wanted("grid"))
        benchLargeGrid(report, home.filePath("grid.twinbench"));
    return report.exitCode();
}
