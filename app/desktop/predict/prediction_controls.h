#pragma once

#include "models/predict/requirement.h"

#include <QObject>
#include <QSet>

class QAbstractButton;
class QAction;

namespace twinbench {

class PageHost;
class SweepDocument;

/// "Predict Tiers…", which adds columns of predicted cells to the grid, and "Rows Fast Enough…", which hides the rows
/// that miss a required speed. Both are forgotten when another session is shown.
class PredictionControls : public QObject {
    Q_OBJECT

public:
    explicit PredictionControls(PageHost& host);

    /// The caller places them in the window.
    QList<QWidget*> buttons() const;

signals:
    void hiddenRowsChanged(const QSet<QString>& rowKeys);

private:
    void showTiers();
    void refresh();

    SweepDocument& m_document;
    QAction* m_filter;
    QAction* m_predict;
    QAbstractButton* m_filterButton;
    QAbstractButton* m_predictButton;
    std::optional<SpeedRequirement> m_requirement;
    QList<int> m_tiers;
};

} // namespace twinbench
