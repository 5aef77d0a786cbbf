#pragma once

#include "models/editor/evidence.h"

#include <QWidget>

class QLabel;
class QPushButton;
class QTextEdit;

namespace twinbench {

class TableView;

/// The selected cell's figures, warnings and checks. Its trials open on demand, since the panel is often short.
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
    QPushButton* m_showTrials;
    QWidget* m_trialPane;
};

} // namespace twinbench
