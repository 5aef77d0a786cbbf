#pragma once

#include "models/compare/comparison.h"

#include <QDialog>

class QComboBox;

namespace twinbench {

/// For each row of b, the row of a that it is set against.
class PairingDialog : public QDialog {
    Q_OBJECT

public:
    PairingDialog(const SessionComparison& comparison, QWidget* parent);

    QList<RowPair> changedPairs() const;

private:
    /// The keys of a's rows, in the order offered. The first stands for no partner.
    QStringList m_keys{QString()};
    QList<std::pair<RowPair, QComboBox*>> m_lines;
};

} // namespace twinbench
