#pragma once

#include "models/session/warm_ups.h"
#include "ui/common/exporting_page.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QMenu;
class QPushButton;
class QStackedWidget;

namespace twinbench {

class Banner;
class CheckEvidencePane;
class PicturePane;
class TableOverFigure;
class Segments;
class TableView;
class VerdictPanel;

/// The Health page: a probe's verdict over its readings and their figure, the history of probes, and that of warm-ups.
class HealthView : public QWidget, public ExportingPage {
    Q_OBJECT

public:
    HealthView();

    /// Give the newest first. The probe that is shown stays selected, if it is still among them.
    void setProbes(QList<ProbeRecord> probes);
    void selectProbe(const QDateTime& startedAt);
    /// Null before the first check.
    const ProbeRecord* shownProbe() const;
    void setTwin(std::optional<ProbeRecord> twin);
    void setWarmUps(const QList<WarmUp>& warmUps);

    /// Shows work in progress, with a Stop button, in place of the verdict. An empty title brings the verdict back.
    void showActivity(const QString& title, const QString& words = {});
    /// How long the work that is starting usually takes, for its progress bar.
    void expect(int seconds);
    /// The curve of a sustained check as it grows.
    void showGrowing(const ProbeRecord& soFar, Microbenchmark microbenchmark);
    /// Disables the checks while a sweep runs, since each would slow the other.
    void setSweepRunning(bool running);

    PageExports exports() override;

    /// For the controller to fill.
    QMenu& twinMenu() const { return *m_twinMenu; }
    QMenu& toolsMenu() const { return *m_toolsMenu; }
    QCheckBox& checksBeforeSweep() const { return *m_beforeSweep; }
    Banner& banner() const { return *m_banner; }

signals:
    void checkRequested(bool sustained);
    void stopRequested();
    /// The analyst has turned to this page.
    void opened();

protected:
    void showEvent(QShowEvent* event) override;

private:
    QLayout* makeToolbar();
    QWidget* makeDetails();
    void showWarmUp();
    /// A twin that was refused as the reference, because its own probe is bad.
    const ProbeRecord* sickTwin() const;
    void showRow(int row);
    void refresh();
    void offerTests(const ProbeRecord& probe);
    void refreshCharts();
    void refreshButtons();

    QList<ProbeRecord> m_probes;
    int m_row = 0;
    QList<WarmUp> m_warmUps;
    /// One for each line of their table.
    QList<WarmUp> m_latestWarmUps;
    std::optional<ProbeRecord> m_twin;
    bool m_active = false;
    bool m_sweepRunning = false;

    QPushButton* m_quick;
    QPushButton* m_sustained;
    QPushButton* m_stop;
    QPushButton* m_twinButton;
    QPushButton* m_toolsButton;
    QMenu* m_twinMenu;
    QMenu* m_toolsMenu;
    QCheckBox* m_beforeSweep;
    Banner* m_banner;
    VerdictPanel* m_verdict;
    Segments* m_tabs;
    QStackedWidget* m_stack;
    TableView* m_readings;
    Segments* m_form;
    PicturePane* m_figure;
    TableOverFigure* m_checkTab;
    CheckEvidencePane* m_evidence;
    TableView* m_host;
    TableView* m_history;
    QComboBox* m_microbenchmark;
    PicturePane* m_historyChart;
    TableOverFigure* m_historyTab;
    TableView* m_warmUpTable;
    PicturePane* m_warmUpChart;
    TableOverFigure* m_warmUpTab;
};

} // namespace twinbench
