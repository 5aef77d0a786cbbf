#pragma once

#include "models/compare/comparison.h"

#include <QDialog>

class QComboBox;

namespace twinbench {

/// Lets the analyst choose, for each row of session b, the row of the baseline that it is compared with.
class PairingDialog : public QDialog {
    Q_OBJECT

public:
    PairingDialog(const SessionComparison& comparison, QWidget* parent);

    QList<RowPair> changedPairs() const;

private:
    /// The keys of the baseline's rows, in the order offered. The first entry means "no counterpart".
    QStringList m_keys{QString()};
    QList<std::pair<RowPair, QComboBox*>> m_lines;
};

} // namespace twinbench
