#include "ui/compare/pairing_dialog.h"

#include "models/common/text.h"
#include "ui/common/layouts.h"
#include "ui/common/widget_parts.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QScrollArea>
#include <QStringListModel>

namespace twinbench {

PairingDialog::PairingDialog(const SessionComparison& comparison, QWidget* parent) : QDialog(parent)
{
    setWindowTitle("Pair Rows");
    QStringList names{"Not paired"};
    for (const ComparedRow& row : comparison.rows) {
        if (!row.a.isEmpty()) {
            m_keys << row.a;
            names << oneLine(row.nameA, 100);
        }
    }
    auto* choices = new QStringListModel(names, this);
    auto* lines = new QWidget;
    auto* form = new QFormLayout(lines);
    form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    for (const ComparedRow& row : comparison.rows) {
        if (row.b.isEmpty())
            continue;
        QComboBox* box = choiceBox(text("Partner of %1", row.nameB), 28);
        box->setModel(choices);
        box->setCurrentIndex(static_cast<int>(m_keys.indexOf(row.a)));
        form->addRow(new PlainLabel(oneLine(row.nameB, 60)), box);
        m_lines.append({row, box});
        connect(box, &QComboBox::currentIndexChanged, this, [this, box](int index) {
            for (const auto& line : std::as_const(m_lines)) {
                if (index > 0 && line.second != box && line.second->currentIndex() == index)
                    line.second->setCurrentIndex(0);
            }
        });
    }
    auto* scroll = new QScrollArea;
    scroll->setWidget(lines);
    scroll->setWidgetResizable(true);
    scroll->setFrameShape(QFrame::NoFrame);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(20, 18, 20, 16);
    layout->addWidget(headingOf(*this));
    layout->addWidget(
        paragraph("about", text("For each row of %1, choose the row of %2 to compare it with. Your choice is "
                                "saved in the session of %1.",
                                comparison.nameB, comparison.nameA)));
    layout->addWidget(scroll);
    layout->addWidget(buttons);
    resize(620, sizeHint().height());
}

QList<RowPair> PairingDialog::changedPairs() const
{
    QList<RowPair> pairs;
    for (const auto& [before, box] : m_lines) {
        if (const QString partner = m_keys[box->currentIndex()]; partner != before.a)
            pairs << RowPair{partner, before.b, true};
    }
    return pairs;
}

} // namespace twinbench
