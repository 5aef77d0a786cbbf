#pragma once

#include "models/editor/sweep_document.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QLineEdit;

namespace twinbench {

class Segments;

/// The controls above the grid that edit the plan as a whole.
class PlanBar : public QWidget {
    Q_OBJECT

public:
    explicit PlanBar(SweepDocument& document);

    /// With no search, a plan that has no row gets a suggestion.
    void pickModels(const QString& search = {});

signals:
    void modelPathChosen(const QString& path);
    void modelsAdded();
    /// One of its fields was asked for, so it must be shown.
    void wanted();

private:
    QWidget* tierField();
    QCheckBox* modeBox(Mode mode);
    void refresh();

    SweepDocument& m_document;
    QLineEdit* m_tier;
    Segments* m_temperature;
    QList<std::pair<QCheckBox*, Mode>> m_modes;
    QCheckBox* m_evict;
    QLabel* m_explanation;
    QWidget* m_controls;
    QList<QWidget*> m_gridControls;
};

} // namespace twinbench
