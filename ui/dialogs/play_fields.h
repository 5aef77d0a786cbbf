#pragma once

#include "models/common/result.h"
#include "models/plan/plan.h"

class QLineEdit;
class QSpinBox;

namespace twinbench {

class FormDialog;

/// The fields that the options of a conversation add to a dialog. The dialog owns them.
class PlayFields {
public:
    PlayFields(FormDialog& dialog, const Plan& plan);

    /// An error names its field.
    Result<PlayOptions> options() const;

private:
    /// Null where the workload does not take it.
    QSpinBox* m_turns = nullptr;
    QLineEdit* m_think = nullptr;
    QLineEdit* m_maxWait = nullptr;
    QLineEdit* m_minDecode = nullptr;
};

} // namespace twinbench
