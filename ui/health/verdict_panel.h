#pragma once

#include "models/records/records.h"

#include <QElapsedTimer>
#include <QTimer>
#include <QWidget>

class QLabel;
class QProgressBar;

namespace twinbench {

/// The Health page's answer: a check's verdict, its reason and the next step.
class VerdictPanel : public QWidget {
    Q_OBJECT

public:
    VerdictPanel();

    void showProbe(const ProbeRecord& probe);
    /// Shows a notice in place of a verdict: before the first check, and during one.
    void showNotice(const QString& title, const QString& words);
    /// Shows the time against what the work usually takes. 0 hides that.
    void expect(int seconds);

private:
    class Sign;

    void showElapsed();

    Sign* m_sign;
    QLabel* m_title;
    QLabel* m_subtitle;
    QProgressBar* m_progress;
    QLabel* m_summary;
    QLabel* m_nextStep;
    QElapsedTimer m_elapsed;
    QTimer m_tick;
};

} // namespace twinbench
