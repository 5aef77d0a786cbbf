#pragma once

#include "models/editor/settling.h"

#include <QObject>

namespace twinbench {

class MultiMachineController;
class PageHost;

/// "Settle It…": says what the unresolved ratios need and how long that takes, and then runs it.
class SettleController : public QObject {
    Q_OBJECT

public:
    SettleController(PageHost& host, MultiMachineController& machines);

    /// `paths` are those of the content's sessions. `only` is null for all unresolved ratios.
    void offer(const SideBySide& content, const QStringList& paths, const CellRatio* only);

signals:
    /// This window has begun to measure into that session, which may be a new one.
    void began(const QString& path);

private:
    void run(const QList<SettlingRun>& runs, const QList<SessionPlace>& places);

    PageHost& m_host;
    MultiMachineController& m_machines;
    /// What this window was asked to run. Questions may come before it begins, or it may not begin at all.
    std::optional<Plan> m_awaited;
};

} // namespace twinbench
