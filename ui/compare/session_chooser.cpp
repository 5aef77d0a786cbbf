#include "ui/compare/session_chooser.h"

#include "models/common/text.h"
#include "models/compare/comparison.h"
#include "ui/common/widget_parts.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace twinbench {
namespace {

constexpr int pathRole = Qt::UserRole;
constexpr int searchedRole = Qt::UserRole + 1;

void showOnlyMatches(QTreeWidget& list, const QString& typed)
{
    const QStringList words = typed.split(' ', Qt::SkipEmptyParts);
    for (int row = 0; row < list.topLevelItemCount(); ++row) {
        QTreeWidgetItem* item = list.topLevelItem(row);
        const QString searched = item->data(0, searchedRole).toString();
        item->setHidden(!std::all_of(words.begin(), words.end(), [&](const QString& word) {
            return searched.contains(word, Qt::CaseInsensitive);
        }));
    }
}

} // namespace

SessionChooser::SessionChooser(const QList<SessionEntry>& library, QStringList chosen, QWidget* parent)
    : QDialog(parent), m_chosen(std::move(chosen)), m_list(new QTreeWidget), m_count(paragraph("count"))
{
    setWindowTitle("Choose Sessions");
    auto* search = new QLineEdit;
    search->setPlaceholderText("Search by name, machine, model or date");
    search->setAccessibleName("Search sessions");
    search->setClearButtonEnabled(true);
    m_list->setAccessibleName("Sessions");
    m_list->setHeaderLabels({"Session", "Machine", "Started"});
    m_list->setRootIsDecorated(false);
    m_list->setUniformRowHeights(true);
    m_list->setAlternatingRowColors(true);
    m_list->header()->resizeSection(0, 320);
    m_list->header()->resizeSection(1, 150);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_accept = buttons->addButton("Compare", QDialogButtonBox::AcceptRole);
    m_accept->setDefault(true);
    auto* layout = new QVBoxLayout(this);
    for (QWidget* part : QList<QWidget*>{search, m_list, m_count, buttons})
        layout->addWidget(part);
    resize(660, 460);

    for (const SessionEntry& entry : library)
        addEntry(entry);
    for (const QString& path : QStringList(m_chosen))
        addFile(path);
    connect(search, &QLineEdit::textChanged, this, [this](const QString& typed) { showOnlyMatches(*m_list, typed); });
    connect(m_list, &QTreeWidget::itemActivated, this,
            [](QTreeWidgetItem* item) { item->setCheckState(0, Qt::Checked); });
    connect(m_list, &QTreeWidget::itemChanged, this, [this](const QTreeWidgetItem* item) {
        const QString path = item->data(0, pathRole).toString();
        m_chosen.removeAll(path);
        if (item->checkState(0) == Qt::Checked)
            m_chosen << path;
        updateCount();
    });
    connect(buttons->addButton("Add Files…", QDialogButtonBox::ActionRole), &QPushButton::clicked, this, [this] {
        for (const QString& path : QFileDialog::getOpenFileNames(this, "Add Sessions", {}, "Sessions (*.twinbench)"))
            addFile(path);
    });
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    updateCount();
}

void SessionChooser::addEntry(const SessionEntry& entry)
{
    const QStringList shown{oneLine(entry.example ? entry.name + " (example)" : entry.name), oneLine(entry.machine),
                            entry.startedAt.toLocalTime().toString("yyyy-MM-dd HH:mm")};
    auto* item = new QTreeWidgetItem(shown);
    item->setSizeHint(0, {0, fontMetrics().height() + 10});
    item->setData(0, pathRole, entry.path);
    item->setData(0, searchedRole, (shown + QStringList{entry.models, entry.note}).join(' '));
    item->setCheckState(0, m_chosen.contains(entry.path) ? Qt::Checked : Qt::Unchecked);
    m_list->addTopLevelItem(item);
}

void SessionChooser::addFile(const QString& path)
{
    int row = 0;
    while (row < m_list->topLevelItemCount() && m_list->topLevelItem(row)->data(0, pathRole) != path)
        ++row;
    if (row == m_list->topLevelItemCount())
        addEntry({path, path.section('/', -2)});
    m_list->topLevelItem(row)->setCheckState(0, Qt::Checked);
    m_list->scrollToItem(m_list->topLevelItem(row));
}

void SessionChooser::updateCount()
{
    const qsizetype count = m_chosen.size();
    m_accept->setEnabled(count > 0 && count <= mostComparedSessions);
    m_count->setText(count == 0   ? "Tick two to eight sessions, or one to compare its rows."
                     : count == 1 ? "One session: its rows are compared with each other."
                     : count > mostComparedSessions
                         ? text("%1 are ticked; the limit is %2.", count, mostComparedSessions)
                         : text("%1 sessions. The first that you ticked is the baseline.", count));
}

} // namespace twinbench
