#pragma once

#include "models/plan/plan.h"

class QComboBox;
class QSpinBox;

namespace twinbench {

class FormDialog;
class SweepDocument;

/// The fields of the options dialog that are about quality. For a plan that scores none, it adds none.
class QualityFields {
public:
    QualityFields(FormDialog& dialog, const SweepDocument& document);

    QualityOptions options() const;

private:
    QualityOptions m_before;
    QComboBox* m_reference = nullptr;
    QSpinBox* m_positions = nullptr;
};

} // namespace twinbench
