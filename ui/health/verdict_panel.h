#pragma once

#include "models/records/records.h"

#include <QScrollArea>

class QLabel;

namespace twinbench {

/// One probe's verdict, with its next step, its evidence and what was ruled out.
class VerdictPanel : public QScrollArea {
    Q_OBJECT

public:
    VerdictPanel();

    void showProbe(const ProbeRecord& probe);
    /// In place of a verdict: before the first check, and during one.
    void showNotice(const QString& title, const QString& words);

private:
    class Sign;

    struct Section {
        QLabel* heading;
        QLabel* body;

        void say(const QStringList& lines) const;
    };

    Sign* m_sign;
    QLabel* m_title;
    QLabel* m_subtitle;
    QLabel* m_summary;
    /// Next step, evidence, ruled out, unavailable.
    QList<Section> m_sections;
};

} // namespace twinbench
