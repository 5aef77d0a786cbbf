#include "ui/export/contract_dialog.h"

#include "models/common/text.h"
#include "models/compare/row_pairing.h"
#include "ui/common/layouts.h"
#include "ui/common/plain_label.h"

#include <QComboBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>

namespace twinbench {

ContractDialog::ContractDialog(QWidget* parent, const Contract& contract)
    : FormDialog(parent, "Contract " + contract.fingerprint(), "Make Plan",
                 contract.summary() + ".\nChoose your model for each of its rows. Nothing runs yet."),
      m_contract(contract), m_notes(new PlainLabel)
{
    auto* page = new QWidget;
    auto* rows = new QFormLayout(page);
    rows->setContentsMargins({});
    rows->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    for (const ContractRow& row : contract.rows) {
        auto* choice = m_rows.emplace_back(new QComboBox);
        choice->setAccessibleName(row.title());
        choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        rows->addRow(new PlainLabel(oneLine(row.title(), 48)), choice);
        connect(choice, &QComboBox::activated, this, [this, choice] { m_chosenByHand << choice; });
        connect(choice, &QComboBox::currentIndexChanged, this,
                [this] { m_notes->setText(oneLine(mappingNotes(m_contract, mappings()).join(' '), 400)); });
    }
    auto* area = new QScrollArea;
    area->setWidget(page);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setMinimumSize(680, std::min(page->sizeHint().height(), 360));
    addWide("Rows", area);
    if (!contract.promptHash.isEmpty()) {
        m_promptFile = addLine("Prompt file", {}, "Your copy of the author's file");
        auto* browse = new QPushButton("Choose…");
        connect(browse, &QPushButton::clicked, this,
                [this] { m_promptFile->setText(QFileDialog::getOpenFileName(this, "Prompt File")); });
        addWide("Choose the prompt file", browse);
    }
    m_notes->setWordWrap(true);
    m_notes->setAlignment(Qt::AlignTop);
    m_notes->setMinimumHeight(3 * fontMetrics().height());
    addWide("Notes", m_notes);
}

void ContractDialog::setCatalogue(const Catalogue& catalogue)
{
    const QList<ModelChoice> choices = modelChoices(catalogue);
    QStringList titles{"Leave it out"};
    for (const ModelChoice& choice : choices)
        titles << oneLine(text("%1 %2 · %3", choice.info.label.model, choice.info.label.quant, choice.source));
    if (std::exchange(m_titles, titles) == titles)
        return;
    m_choices = choices;
    for (qsizetype index = 0; index < m_rows.size(); ++index) {
        QComboBox* row = m_rows[index];
        const QString wanted = ContractRow{m_contract.rows[index].label}.identity();
        const auto alike = std::find_if(choices.begin(), choices.end(), [&](const ModelChoice& choice) {
            return ContractRow{choice.info.label}.identity() == wanted;
        });
        const qsizetype place = m_chosenByHand.contains(row) ? titles.indexOf(row->currentText())
                                : alike == choices.end()     ? 0
                                                             : alike - choices.begin() + 1;
        row->clear();
        row->addItems(titles);
        row->setCurrentIndex(static_cast<int>(std::max<qsizetype>(place, 0)));
    }
}

QList<RowMapping> ContractDialog::mappings() const
{
    QList<RowMapping> all;
    for (const QComboBox* row : m_rows) {
        const ModelChoice choice = m_choices.value(row->currentIndex() - 1);
        all << RowMapping{choice.serverName, choice.server, choice.info.id};
    }
    return all;
}

QString ContractDialog::promptFile() const
{
    return m_promptFile ? m_promptFile->text().trimmed() : QString();
}

} // namespace twinbench
