#include "ui/dialogs/model_picker.h"

#include "models/common/text.h"
#include "models/editor/first_questions.h"
#include "models/plan/spelling.h"
#include "ui/common/column_gaps.h"
#include "ui/common/layouts.h"
#include "ui/common/theme.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTreeWidget>

namespace twinbench {
namespace {

constexpr int choiceRole = Qt::UserRole;

QTreeWidgetItem* quantItem(QTreeWidgetItem* group, const ModelChoice& choice)
{
    const ModelInfo& info = choice.info;
    auto* item = new QTreeWidgetItem(
        group, {info.label.quant.isEmpty() ? "Unknown quant" : oneLine(info.label.quant, 40), sizeText(info.bytes),
                info.contextLimit ? tierText(*info.contextLimit) : significant({}),
                oneLine(choice.source) + (info.loaded == true ? ", loaded" : "")});
    for (int column = 0; column < item->columnCount(); ++column)
        item->setToolTip(column, plainTip(oneLine(info.id)));
    for (const int column : {1, 2})
        item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    return item;
}

} // namespace

ModelPicker::ModelPicker(QWidget* parent, SweepDocument& document, const QString& search)
    : FormDialog(parent, "Add Models", "Add"), m_document(document), m_search(new QLineEdit(search)),
      m_tree(new QTreeWidget), m_status(quietLabel())
{
    m_search->setPlaceholderText("Search by name, quant or server");
    m_search->setClearButtonEnabled(true);
    m_search->installEventFilter(this);
    m_tree->setHeader(headerWithGaps(m_tree));
    m_tree->header()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    m_tree->header()->setStretchLastSection(true);
    m_tree->setItemDelegate(cellsWithGaps(m_tree));
    m_tree->setHeaderLabels({"Model", "Size", "Context", "Found in"});
    for (const int column : {1, 2})
        m_tree->headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    m_tree->setSelectionMode(QTreeWidget::ExtendedSelection);
    m_tree->setUniformRowHeights(true);
    m_tree->setMinimumSize(700, 340);
    m_tree->setColumnWidth(0, 260);
    m_tree->setColumnWidth(1, 80);
    m_tree->setColumnWidth(2, 76);
    addWide("Search models", m_search);
    addWide("Models", m_tree);
    addWide("Search status", m_status);

    for (const bool folder : {false, true}) {
        QPushButton* button = buttons()->addButton(folder ? "MLX Folder…" : "GGUF File…", QDialogButtonBox::ResetRole);
        connect(button, &QPushButton::clicked, this, [this, folder] {
            QStringList paths = folder ? QStringList{QFileDialog::getExistingDirectory(this, "Add MLX Model")}
                                       : QFileDialog::getOpenFileNames(this, "Add Models", {}, "GGUF models (*.gguf)");
            paths.removeAll(QString());
            for (const QString& path : paths)
                emit pathChosen(path);
            if (!paths.isEmpty())
                accept();
        });
    }
    connect(m_search, &QLineEdit::textChanged, this, &ModelPicker::dropSuggestion);
    connect(m_search, &QLineEdit::textChanged, this, &ModelPicker::filter);
    connect(m_tree, &QTreeWidget::itemChanged, this, &ModelPicker::followTick);
    connect(m_tree, &QTreeWidget::itemSelectionChanged, this, &ModelPicker::count);
    connect(&document, &SweepDocument::changed, this, &ModelPicker::fill);
    fill();
    ask([this] {
        m_document.edit("Add Models", withModels(m_document.plan(), picked()));
        return Result<>();
    });
}

bool ModelPicker::eventFilter(QObject* watched, QEvent* event)
{
    if (watched != m_search || event->type() != QEvent::KeyPress ||
        static_cast<QKeyEvent*>(event)->key() != Qt::Key_Down)
        return FormDialog::eventFilter(watched, event);
    m_tree->setFocus();
    m_tree->setCurrentItem(m_tree->itemAt(0, 0));
    return true;
}

void ModelPicker::fill()
{
    const QList<ModelChoice> choices = modelChoices(m_document.catalogue());
    QStringList identities;
    for (const ModelChoice& choice : choices)
        identities << choice.source + '\n' + choice.info.id;
    if (identities == m_identities)
        return filter();
    QStringList ticked;
    for (const QTreeWidgetItem* item : quantItems()) {
        if (item->checkState(0) == Qt::Checked)
            ticked << m_identities[item->data(0, choiceRole).toInt()];
    }
    const QSignalBlocker quiet(m_tree);
    m_tree->clear();
    m_choices = choices;
    m_identities = identities;
    QTreeWidgetItem* group = nullptr;
    for (int index = 0; index < choices.size(); ++index) {
        const QString model = oneLine(choices[index].info.label.model, 120);
        if (!group || group->text(0).compare(model, Qt::CaseInsensitive) != 0) {
            group = new QTreeWidgetItem(m_tree, {model});

            group->setFont(0, scaledFont(font(), 1, QFont::DemiBold));
            group->setFirstColumnSpanned(true);
        }
        QTreeWidgetItem* item = quantItem(group, choices[index]);
        item->setData(0, choiceRole, index);
        item->setCheckState(0, ticked.contains(identities[index]) ? Qt::Checked : Qt::Unchecked);
    }
    m_tree->expandAll();
    if (m_suggests)
        tickSuggestion(true);
    filter();
}

void ModelPicker::suggest()
{
    m_suggests = true;
    tickSuggestion(true);
    filter();
}

void ModelPicker::tickSuggestion(bool isTicked)
{
    const QList<ModelChoice> suggested = modelsToSuggest(m_document.plan(), m_document.catalogue());
    const QSignalBlocker quiet(m_tree);
    for (QTreeWidgetItem* item : quantItems()) {
        const ModelChoice& choice = m_choices[item->data(0, choiceRole).toInt()];
        const bool isSuggested = isTicked && std::ranges::any_of(suggested, [&](const ModelChoice& one) {
                                     return one.source == choice.source && one.info.id == choice.info.id;
                                 });
        item->setCheckState(0, isSuggested ? Qt::Checked : Qt::Unchecked);
        if (isSuggested)
            m_tree->scrollToItem(item);
    }
}

/// Someone who looks for another model does not want this one added unseen.
void ModelPicker::dropSuggestion()
{
    if (std::exchange(m_suggests, false))
        tickSuggestion(false);
}

void ModelPicker::filter()
{
    QSet<QTreeWidgetItem*> groupsShown;
    int shown = 0;
    for (QTreeWidgetItem* item : quantItems()) {
        const ModelChoice& choice = m_choices[item->data(0, choiceRole).toInt()];
        const QStringList words{choice.info.label.model, choice.info.label.quant, choice.info.id, choice.source};
        item->setHidden(!matchesSearch(words.join(' '), m_search->text()));
        shown += !item->isHidden();
        if (!item->isHidden())
            groupsShown << item->parent();
    }
    for (int index = 0; index < m_tree->topLevelItemCount(); ++index)
        m_tree->topLevelItem(index)->setHidden(!groupsShown.contains(m_tree->topLevelItem(index)));
    m_status->setText(m_document.catalogue().searching ? "Still looking at servers and disks…"
                      : shown == 0 ? "Nothing matches. Add a file or folder below, or a server in the sidebar."
                      : m_suggests && !picked().isEmpty()
                          ? "Your smallest model that suits the question is ticked. Tick others to measure those."
                      : m_suggests && m_document.plan().scoresQuality()
                          ? "Quality needs two quants of a trained model. Add their files below."
                          : text("%1 of %2 shown.", shown, counted(m_choices.size(), "model")));
    showGroupTicks();
    count();
}

/// Qt's own tristate would also tick the quants that the search hides.
void ModelPicker::followTick(QTreeWidgetItem* item)
{
    {
        const QSignalBlocker quiet(m_tree);
        // A tick elsewhere replaces the suggestion. Taking one of its ticks away only trims it.
        if (item->checkState(0) == Qt::Checked) {
            dropSuggestion();
            item->setCheckState(0, Qt::Checked);
        }
        m_suggests = false;
        for (int index = 0; index < item->childCount(); ++index) {
            if (!item->child(index)->isHidden())
                item->child(index)->setCheckState(0, item->checkState(0));
        }
    }
    showGroupTicks();
    count();
}

void ModelPicker::showGroupTicks()
{
    const QSignalBlocker quiet(m_tree);
    for (int index = 0; index < m_tree->topLevelItemCount(); ++index) {
        QTreeWidgetItem* group = m_tree->topLevelItem(index);
        QSet<Qt::CheckState> states;
        for (int child = 0; child < group->childCount(); ++child) {
            if (!group->child(child)->isHidden())
                states << group->child(child)->checkState(0);
        }
        group->setCheckState(0, states.size() > 1 ? Qt::PartiallyChecked : states.values().value(0, Qt::Unchecked));
    }
}

void ModelPicker::count()
{
    const qsizetype count = picked().size();
    acceptButton()->setEnabled(count > 0);
    acceptButton()->setText(count > 0 ? "Add " + counted(count, "Model") : "Add");
}

QList<QTreeWidgetItem*> ModelPicker::quantItems() const
{
    QList<QTreeWidgetItem*> items;
    for (QTreeWidgetItemIterator item(m_tree, QTreeWidgetItemIterator::NoChildren); *item; ++item)
        items << *item;
    return items;
}

QList<ModelChoice> ModelPicker::picked() const
{
    QList<ModelChoice> ticked;
    QList<ModelChoice> selected;
    for (const QTreeWidgetItem* item : quantItems()) {
        const ModelChoice& choice = m_choices[item->data(0, choiceRole).toInt()];
        if (item->checkState(0) == Qt::Checked)
            ticked << choice;
        if (!item->isHidden() && (item->isSelected() || item->parent()->isSelected()))
            selected << choice;
    }
    return ticked.isEmpty() ? selected : ticked;
}

} // namespace twinbench
