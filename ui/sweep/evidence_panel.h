#pragma once

#include "models/editor/evidence.h"

#include <QWidget>

class QLabel;
class QTextEdit;

namespace twinbench {

class TableView;

/// What was proven about the selected cell, and its trials.
class EvidencePanel : public QWidget {
    Q_OBJECT

public:
    explicit EvidencePanel(SweepDocument& document);

signals:
    void annotationRequested(const QString& path, const twinbench::AnnotationRecord& annotation);

protected:
    void changeEvent(QEvent* event) override;

private:
    void refresh();
    void writeSentences();
    void excludeOrRestore();

    SweepDocument& m_document;
    Evidence m_evidence;
    QLabel* m_title;
    QLabel* m_subtitle;
    QTextEdit* m_sentences;
    TableView* m_trials;
    QAction* m_exclude;
    QWidget* m_trialPane;
};

} // namespace twinbench
