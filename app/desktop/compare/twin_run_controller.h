#pragma once

#include "app/remote/twin_run.h"

namespace twinbench {

class MachinesStrip;
class PageHost;

/// "Run on…": the dialog, the run that it starts, and the strip that shows how it stands.
class TwinRunController : public QObject {
    Q_OBJECT

public:
    TwinRunController(PageHost& host, MachinesStrip* strip);

    void askAndRun();
    /// Goes on measuring these sessions on the machines that they came from.
    void resume(const QList<TwinRun::Continuation>& sessions);
    /// False if the session is not being followed.
    bool annotate(const QString& path, const AnnotationRecord& annotation);

signals:
    /// `asked` is false when a run from before the window opened was taken up again.
    void following(const QStringList& paths, bool asked);

private:
    RunRequest requestFor(std::optional<Plan> plan) const;
    bool refusesAnother();
    void adopt(Result<std::unique_ptr<TwinRun>> run, bool asked);
    void reconnectOpenRuns();
    void showState();
    QStringList paths() const;

    PageHost& m_host;
    MachinesStrip* m_strip;
    std::unique_ptr<TwinRun> m_run;
    QStringList m_warnings;
    QTimer m_repaint;
};

} // namespace twinbench
