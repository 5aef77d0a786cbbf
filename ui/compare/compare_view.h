#pragma once

#include "models/compare/side_by_side.h"
#include "ui/common/exporting_page.h"

#include <QWidget>

class QComboBox;
class QDoubleSpinBox;
class QLabel;
class QPushButton;

namespace twinbench {

class Banner;
class CompareDetails;
class MachinesStrip;

/// A report takes each session as a side, so it cannot show two rows, or sides of several sessions.
bool hasReport(const SideBySide& content);

/// The Compare page: the answer in words, then the grid of ratios and its figure.
class CompareView : public QWidget, public ExportingPage {
    Q_OBJECT

public:
    explicit CompareView(QWidget* parent = nullptr);

    /// `notes` are about the files, such as damage. `growing`: a session is still being measured.
    void setContent(std::shared_ptr<const SideBySide> content, const QStringList& notes = {}, bool growing = false);
    /// Shows the message in place of a comparison.
    void showMessage(const QString& message);
    PageExports exports() override;
    CompareDetails* details() const { return m_details; }
    MachinesStrip* machines() const { return m_machines; }

signals:
    void shown();
    void choiceChanged(const twinbench::CompareChoice& choice);
    void sessionsRequested();
    void pairingRequested();
    /// For all unresolved ratios, or `only` for one.
    void settlingRequested(const twinbench::CellRatio* only);
    void runOnRequested();
    void questionRequested();
    void reportRequested();
    /// For the table of every cell's ratio.
    void tableRequested();

protected:
    void showEvent(QShowEvent* event) override;

private:
    QLayout* makeToolbar();
    QWidget* makeEmptyPage();
    QWidget* makeAnswer();
    void offerActions(const SideBySide& content);
    void emitChoice();

    CompareChoice m_choice;

    QComboBox* m_baseline;
    QComboBox* m_against;
    QDoubleSpinBox* m_margin;
    QPushButton* m_pair;
    QPushButton* m_export;
    MachinesStrip* m_machines;
    Banner* m_notes;
    QLabel* m_message;
    QWidget* m_empty = nullptr;
    QWidget* m_toolbar = nullptr;
    QWidget* m_foot = nullptr;
    bool m_hasReport = false;
    QWidget* m_answer = nullptr;
    QLabel* m_headline;
    QLabel* m_caveats;

    QLabel* m_differences;
    Banner* m_hint;
    CompareDetails* m_details;
    QLabel* m_footnote;
    QPushButton* m_settle;
};

} // namespace twinbench
