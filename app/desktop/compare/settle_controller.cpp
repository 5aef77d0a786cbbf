#include "app/desktop/compare/settle_controller.h"

#include "app/desktop/compare/multi_machine_controller.h"
#include "app/desktop/workbench/full_paths.h"
#include "app/desktop/workbench/page_host.h"
#include "app/settings/settings.h"
#include "models/common/text.h"
#include "models/editor/launch_words.h"
#include "ui/dialogs/questions.h"

#include <QFileInfo>

namespace twinbench {
namespace {

/// The runs go side by side, so the longest counts.
QString settlingTimeText(const QList<SettlingRun>& runs, const SideBySide& content)
{
    std::optional<RunCost> longest;
    for (const SettlingRun& run : runs) {
        const RunCost cost = run.session ? costOfRun(run.plan, *content.sessions[*run.session], {})
                                         : costOfRun(run.plan, {},
                                                     {content.sessions[content.indexOf(content.b())],
                                                      content.sessions[content.indexOf(content.a())]});
        if (!longest || cost.seconds > longest->seconds)
            longest = cost;
    }
    const QString words = costText(*longest);
    return words.isEmpty() ? "Its time is not known." : words + '.';
}

} // namespace

SettleController::SettleController(PageHost& host, MultiMachineController& machines)
    : m_host(host), m_machines(machines)
{
    connect(&host, &PageHost::sweepBegan, this, [this](const QString& path, const Plan& plan) {
        if (std::exchange(m_awaited, std::nullopt) == plan)
            emit began(path);
    });
}

void SettleController::offer(const SideBySide& content, const QStringList& paths, const CellRatio* only)
{
    QList<SessionPlace> places;
    for (int index = 0; index < paths.size(); ++index) {
        const Session& session = *content.sessions[index];
        const QString& path = paths[index];
        places << SessionPlace{.path = path,
                               .isOwn = !path.startsWith(':') && namesOfThisMachine().contains(session.machine().name),
                               .isMirror = mirrorOrigin(path).has_value(),
                               .isWritable = QFileInfo(path).isWritable(),
                               .portablePlan = withFullPaths(session.plan())};
    }
    const auto settling = settlingOf(content, only, places, m_host.catalogue());
    if (!settling)
        return m_host.showError(settling.error());
    QStringList paragraphs = settling->explanation;
    paragraphs.insert(1, settlingTimeText(settling->runs, content));
    askToConfirm(m_host.window(), "Settle It", paragraphs.join("\n\n"), "Run",
                 [this, runs = settling->runs, places] { run(runs, places); });
}

void SettleController::run(const QList<SettlingRun>& runs, const QList<SessionPlace>& places)
{
    QList<MultiMachineRun::Continuation> mirrors;
    const SettlingRun* here = nullptr;
    for (const SettlingRun& each : runs) {
        if (each.session && places[*each.session].isMirror)
            mirrors.append({places[*each.session].path, each.plan});
        else
            here = &each;
    }
    if (const auto idle = here ? m_machines.checkLocalIsIdle() : Result<>(); !idle)
        return m_host.showError(idle.error());
    if (!mirrors.isEmpty())
        m_machines.resume(mirrors);
    if (!here)
        return;
    m_awaited = here->plan;
    if (here->session)
        m_host.resumeSession(places[*here->session].path, here->plan);
    else
        m_host.runPlan(here->plan, true);
}

} // namespace twinbench
