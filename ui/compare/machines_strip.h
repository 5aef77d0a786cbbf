#pragma once

#include "models/records/progress.h"

#include <QWidget>

class QGridLayout;
class QLabel;
class QProgressBar;
class QPushButton;

namespace twinbench {

/// The progress of a multi-machine run.
struct MachineRunState {
    struct Machine {
        QString host;
        QString status;
        Progress progress;
    };

    /// Empty: there is no such run.
    QList<Machine> machines;
    QStringList warnings;
    bool running = false;
    /// A machine stopped before its end, or could not be reached.
    bool resumable = false;
};

/// A progress line for each machine, with Stop or Resume.
class MachinesStrip : public QWidget {
    Q_OBJECT

public:
    explicit MachinesStrip(QWidget* parent = nullptr);

    void setState(const MachineRunState& state);

signals:
    void stopRequested();
    void resumeRequested();

private:
    struct Line {
        QLabel* host;
        QProgressBar* bar;
        QLabel* status;
    };

    QGridLayout* m_grid;
    QList<Line> m_lines;
    QLabel* m_warnings;
    QPushButton* m_stop;
    QPushButton* m_resume;
};

} // namespace twinbench
