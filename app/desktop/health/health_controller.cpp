#include "app/desktop/health/health_controller.h"

#include "app/desktop/export/export_controller.h"
#include "app/desktop/workbench/page_host.h"
#include "app/health/doctor.h"
#include "app/health/health_store.h"
#include "app/health/mlx_python.h"
#include "app/health/remote_probe.h"
#include "app/health/take_probe.h"
#include "app/health/twin_change.h"
#include "app/platform/paths.h"
#include "app/settings/settings.h"
#include "app/storage/session_file.h"
#include "models/common/decoding.h"
#include "models/common/text.h"
#include "models/health/probe_files.h"
#include "models/health/probe_series.h"
#include "ui/common/banner.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/dialogs/questions.h"
#include "ui/health/health_dialogs.h"
#include "ui/health/health_view.h"

#include <QCheckBox>
#include <QClipboard>
#include <QElapsedTimer>
#include <QFileDialog>
#include <QGuiApplication>
#include <QMenu>

namespace twinbench {
namespace {

constexpr int usualCheckSeconds = 12;

Task<ProbeRecord> takeJudgedProbe(ProbeOptions options)
{
    ProbeRecord probe = co_await takeProbe(std::move(options));
    chooseReference(probe, keptTwinProbe());
    co_return probe;
}

} // namespace

HealthController::HealthController(PageHost& host, HealthView& view) : QObject(&view), m_host(host), m_view(view)
{
    view.checksBeforeSweep().setChecked(host.settings().get(setting::probeBeforeSweep));
    connect(&view.checksBeforeSweep(), &QCheckBox::toggled, this,
            [this](bool checks) { m_host.settings().set(setting::probeBeforeSweep, checks); });
    connect(&view, &HealthView::checkRequested, this, &HealthController::check);
    connect(&view, &HealthView::stopRequested, this, &HealthController::stopTask);
    connect(&view, &HealthView::opened, this, &HealthController::reload);
    connect(&view.twinMenu(), &QMenu::aboutToShow, this, &HealthController::offerTwins);
    connect(&host, &PageHost::sessionChanged, this, &HealthController::followSession);
    connect(&host, &PageHost::sweepEnded, this, &HealthController::reload);
    connect(&host, &PageHost::libraryChanged, this, &HealthController::reload);
    addTools();
    offerTwins();
}

void HealthController::askToStopWork(const std::function<void()>& proceed)
{
    if (!m_task)
        return proceed();
    askToConfirm(&m_view, "Stop the work on the Health page?",
                 "A sweep needs the machine to itself, and a check that is stopped is not kept.", "Stop It and Run",
                 [this, proceed] { stopTaskThen(proceed); });
}

bool HealthController::takeFile(const QString& path)
{
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly) || !decodeText(file.read(4096)).text.contains("twinbench-probe/"))
        return false;
    loadTwin(path);
    return true;
}

void HealthController::addTools()
{
    QMenu& menu = m_view.toolsMenu();
    QAction* save = menu.addAction("Save Check as a File…", this, [this] {
        saveBytesAs(&m_view, "Save Check", "probe.json", probeJson(*m_view.shownProbe()), {m_host.openSessionPath()});
    });
    QAction* confirm = menu.addAction("Confirm with powermetrics…", this, &HealthController::confirmWithPowermetrics);
    menu.addSeparator();
    menu.addAction("Choose a Python with MLX…", this, &HealthController::choosePython);
    menu.addAction("Install MLX to Check the GPU…", this, [this] {
        askToConfirm(
            &m_view, "Install MLX to check the GPU?",
            "Twinbench makes a Python environment in its own cache folder, and downloads MLX into it. No other Python "
            "is changed.",
            "Install", [this] { makeVenv(); });
    });
    menu.addSeparator();
    menu.addAction("Copy Raw Readings", this, &HealthController::copyDoctorReport);
    connect(&menu, &QMenu::aboutToShow, this, [this, save, confirm] {
        save->setEnabled(m_view.shownProbe() != nullptr);
        confirm->setEnabled(!m_host.isSweepRunning());
    });
    save->setEnabled(false);
}

void HealthController::offerTwins()
{
    QMenu& menu = m_view.twinMenu();
    menu.clear();
    QStringList machines{m_view.shownProbe() ? m_view.shownProbe()->machine.name : QString()};
    for (const SessionEntry& entry : m_host.librarySessions()) {
        if (entry.example || !entry.hasCheck || machines.contains(entry.machine) || machines.size() > 12)
            continue;
        machines << entry.machine;
        menu.addAction(text("%1, from Its Latest Check", oneLine(entry.machine, 40).replace('&', "&&")), this,
                       [this, path = entry.path] { loadTwin(path); });
    }
    menu.addSeparator();
    menu.addAction("From a Saved Check or Session…", this, [this] {
        const QString path = QFileDialog::getOpenFileName(&m_view, "Choose the Twin's Check", libraryFolder(),
                                                          "Checks and sessions (*.json *.twinbench);;All files (*)");
        if (!path.isEmpty())
            loadTwin(path);
    });
    menu.addAction("Check a Twin over SSH…", this, [this] {
        askForLine(&m_view, "Check a Twin over SSH",
                   "The other machine needs Twinbench, and an ssh login that asks for no password.", "Host",
                   m_host.settings().get(setting::twinHost), [this](const QString& host) { probeTwinOverSsh(host); });
    });
    menu.addSeparator();
    QAction* none = menu.addAction("No Twin", this, [this] {
        m_loadingTwin.cancel();
        forgetTwinProbe();
        m_view.setTwin(m_twin = std::nullopt);
    });
    none->setEnabled(m_twin.has_value());
}

void HealthController::followSession()
{
    m_view.setSweepRunning(m_host.isSweepRunning());
    const Session* session = m_host.openSession();
    const QList<LoggedProbe> probes = session ? session->machineLog().probes : QList<LoggedProbe>();
    if (probes.size() == m_ofSession.size() && probes.value(0).record.startedAt == m_ofSession.value(0).startedAt)
        return;
    m_ofSession.clear();
    for (const LoggedProbe& probe : probes)
        m_ofSession << probe.record;
    showProbes();
}

void HealthController::reload()
{
    m_view.setSweepRunning(m_host.isSweepRunning());
    if (!m_view.isVisible())
        return;
    m_loading.start([](const std::atomic_bool&) { return std::pair(loadProbeHistory(), keptTwinProbe()); },
                    [this](const std::pair<QList<ProbeRecord>, std::optional<ProbeRecord>>& loaded) {
                        m_history = loaded.first;
                        m_view.setTwin(m_twin = loaded.second);
                        showProbes();
                    });
    // Reading the whole library would disturb a sweep.
    const QList<SessionEntry> entries = m_host.isSweepRunning() ? QList<SessionEntry>() : m_host.librarySessions();
    const auto gather = [entries, cache = m_warmUps](const std::atomic_bool& cancelled) mutable {
        for (const SessionEntry& entry : entries) {
            const QDateTime changed = QFileInfo(entry.path).lastModified();
            if (cancelled || entry.example || cache.value(entry.path).first == changed)
                continue;
            if (const auto loaded = loadSession(entry.path, &cancelled))
                cache[entry.path] = {changed, warmUpsOf(loaded->session)};
        }
        cache[healthFolder()].second = loadWarmUps();
        return cache;
    };
    m_loadingWarmUps.start(gather, [this](const WarmUpCache& cache) {
        m_warmUps = cache;
        QList<WarmUp> all;
        for (const auto& ofFile : cache)
            all << ofFile.second;
        m_view.setWarmUps(mergedWarmUps(all));
    });
}

void HealthController::showProbes()
{
    QList<ProbeRecord> probes = m_history + m_ofSession;
    std::stable_sort(probes.begin(), probes.end(),
                     [](const ProbeRecord& a, const ProbeRecord& b) { return a.startedAt > b.startedAt; });
    const auto isRepeat = [](const ProbeRecord& a, const ProbeRecord& b) { return a.startedAt == b.startedAt; };
    probes.erase(std::unique(probes.begin(), probes.end(), isRepeat), probes.end());
    m_view.setProbes(std::move(probes));
}

template <class MakeTask, class Done>
void HealthController::startTask(const QString& title, const QString& words, MakeTask makeTask, Done done)
{
    // Replacing a task would wait here for its processes to end.
    if (m_task)
        return m_view.banner().setMessage("The Health page is still busy. Wait for that work to end, or stop it.");
    m_view.banner().setMessage({});
    m_view.showActivity(title, words);
    m_task = std::make_unique<TaskThread>(makeTask, [this, done](const auto& result) {
        endTask();
        done(result);
    });
}

void HealthController::stopTask()
{
    if (!m_task || m_task->isCancelled())
        return;
    m_view.showActivity("Stopping…", "This can take a few seconds.");
    connect(m_task.get(), &QThread::finished, this, &HealthController::endTask);
    m_task->cancel();
}

void HealthController::stopTaskThen(const std::function<void()>& next)
{
    if (!m_task)
        return next();
    m_afterStop = next;
    stopTask();
}

void HealthController::endTask()
{
    // Not deleted now, since this call can come from one of that object's own events.
    m_task->setParent(this);
    m_task.release()->deleteLater();
    m_lock.reset();
    m_view.showActivity({});
    if (const std::function<void()> next = std::exchange(m_afterStop, nullptr))
        next();
}

bool HealthController::check(bool sustained)
{
    if (m_task)
        return false;
    if (const Result<> alone = m_lock.emplace("a hardware check in the window").checkAlone(); !alone) {
        m_lock.reset();
        m_view.banner().setMessage(alone.error().message());
        return false;
    }
    // A sweep that has just been started may not have taken its lock yet.
    if (m_host.isSweepRunning()) {
        m_lock.reset();
        m_view.setSweepRunning(true);
        return false;
    }
    m_loadingWarmUps.cancel();
    const ProbeOptions options{.sustainSeconds = sustained ? usualSustainSeconds : 0,
                               .machineName = m_host.settings().get(setting::machineName)};
    const QString advice = "Leave the machine alone until this is over.";
    const auto makeTask = [this, options, advice](TaskThread& thread) {
        ProbeOptions reporting = options;
        reporting.progress = [this, &thread, advice, shown = std::optional<Microbenchmark>(), drawn = QElapsedTimer()](
                                 const ProbeRecord& soFar, Microbenchmark microbenchmark) mutable {
            if (std::exchange(shown, microbenchmark) != microbenchmark) {
                drawn.start();
                const ProbeSeries* series = findSeries(soFar.series, microbenchmark);
                const QString words =
                    text("%1 Measuring now: %2.", advice, series ? titleOf(*series) : infoOf(microbenchmark).title);
                thread.post([this, words] { m_view.showActivity("Checking…", words); });
            }
            // Drawing uses the CPU and GPU that are being measured, so only a sustained check is drawn, and seldom.
            if (soFar.sustained && drawn.hasExpired(3000)) {
                drawn.start();
                thread.post([this, soFar, microbenchmark] { m_view.showGrowing(soFar, microbenchmark); });
            }
        };
        reporting.writing = [this, &thread](const WriteNotice& notice) {
            thread.post([this, notice] { m_view.showActivity("Checking…", notice.sentence); });
        };
        return takeJudgedProbe(reporting);
    };
    startTask("Checking…", advice, makeTask, [this](const ProbeRecord& probe) {
        keep(probe);
        addPowermetrics();
    });
    m_view.expect(usualCheckSeconds + options.sustainSeconds);
    return true;
}

void HealthController::keep(const ProbeRecord& probe)
{
    if (const Result<> kept = keepProbe(probe); !kept)
        m_view.banner().setMessage(kept.error().message());
    showNewProbe(probe);
}

void HealthController::showNewProbe(const ProbeRecord& probe)
{
    m_loading.cancel();
    m_history.removeIf([&](const ProbeRecord& earlier) { return earlier.startedAt == probe.startedAt; });
    m_history << probe;
    showProbes();
    m_view.selectProbe(probe.startedAt);
}

void HealthController::loadTwin(const QString& path)
{
    useTwin([path] { return loadProbe(path); });
}

void HealthController::probeTwinOverSsh(const QString& host)
{
    m_host.settings().set(setting::twinHost, host);
    startTask(
        "Checking the twin…", text("%1 is taking its quick check.", oneLine(host, 60)),
        [host](TaskThread&) { return probeOverSsh(host); },
        [this](const Result<ProbeRecord>& twin) { useTwin([twin] { return twin; }); });
}

void HealthController::useTwin(const std::function<Result<ProbeRecord>()>& load)
{
    const auto change = [load](const std::atomic_bool& cancelled) -> Result<TwinChange> {
        const Result<ProbeRecord> twin = load();
        if (!twin)
            return twin.error();
        return cancelled ? TwinChange() : changeTwin(*twin);
    };
    m_loadingTwin.start(change, [this](const Result<TwinChange>& changed) {
        m_view.banner().setMessage(changed ? changed->problem : changed.error().message());
        if (!changed)
            return;
        // A reload that began earlier would bring back the former twin.
        m_loading.cancel();
        m_view.setTwin(m_twin = changed->twin);
        m_history = changed->history;
        if (changed->judgedAgain)
            showNewProbe(*changed->judgedAgain);
        else
            showProbes();
    });
}

/// powermetrics says nothing of an idle GPU, so the minute of load starts only if something can load the GPU.
void HealthController::confirmWithPowermetrics()
{
    const ProbeSeries* compute = m_view.shownProbe() ? computeSeries(*m_view.shownProbe()) : nullptr;
    if (compute && compute->onGpu)
        return loadGpuForPowermetrics();
    startTask(
        "Looking for MLX…", "This takes a moment.", [](TaskThread&) { return canRunMlx(); },
        [this](bool canLoadGpu) {
            if (canLoadGpu)
                return loadGpuForPowermetrics();
            m_view.banner().setMessage("powermetrics can only confirm work on the GPU, and that needs MLX, which was "
                                       "not found. Install it or choose a Python that has it, under More.");
        });
}

void HealthController::loadGpuForPowermetrics()
{
    if (!check(true))
        return;
    m_pasted.reset();
    m_powermetrics = askForPowermetrics(&m_view, [this](const QString& pasted) {
        m_pasted = pasted;
        if (!m_task)
            addPowermetrics();
    });
    connect(m_powermetrics, &QDialog::rejected, this, &HealthController::stopTask);
}

void HealthController::addPowermetrics()
{
    const std::optional<QString> pasted = std::exchange(m_pasted, std::nullopt);
    if (!m_powermetrics || !pasted)
        return;
    const auto confirmed = withPowermetrics(m_history.value(m_history.size() - 1), *pasted);
    if (confirmed)
        keep(*confirmed);
    m_powermetrics->conclude(confirmed ? Result<>() : confirmed.error());
}

void HealthController::choosePython()
{
    const QString path = QFileDialog::getOpenFileName(&m_view, "Choose a Python with MLX", {}, {}, nullptr,
                                                      QFileDialog::DontResolveSymlinks);
    if (path.isEmpty())
        return;
    startTask(
        "Looking for MLX…", "This takes a moment.", [path](TaskThread&) { return chooseMlxPython(path); },
        [this, path](const Result<>& chosen) {
            m_view.banner().setMessage(chosen ? text("The GPU is now checked with %1.", path)
                                              : chosen.error().message(),
                                       chosen ? Banner::Tone::Note : Banner::Tone::Warning);
        });
}

void HealthController::makeVenv()
{
    startTask(
        "Installing MLX…", "This takes about a minute.", [](TaskThread&) { return installMlx(); },
        [this](const Result<>& installed) {
            m_view.banner().setMessage(installed ? "MLX is installed. The next check uses it."
                                                 : installed.error().message(),
                                       installed ? Banner::Tone::Note : Banner::Tone::Warning);
        });
}

void HealthController::copyDoctorReport()
{
    startTask(
        "Reading…", "This takes a few seconds.", [](TaskThread&) { return doctorReport(); },
        [this](const QString& report) {
            QGuiApplication::clipboard()->setText(report);
            m_view.banner().setMessage("Every raw reading and tool is on the clipboard, without serial numbers.",
                                       Banner::Tone::Note);
        });
}

} // namespace twinbench
