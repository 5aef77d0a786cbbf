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
    /// Shows a notice in place of a verdict: before the first check, and during one.
    void showNotice(const QString& title, const QString& words);

private:
    class Sign;

    struct Section {
        QLabel* heading;
        QLabel* body;

        void setLines(const QStringList& lines) const;
    };

    Sign* m_sign;
    QLabel* m_title;
    QLabel* m_subtitle;
    QLabel* m_summary;
    /// The sections, in order: the next step, the evidence, what was ruled out, and what could not be read.
    QList<Section> m_sections;
};

} // namespace twinbench
