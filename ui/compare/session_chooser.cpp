#include "ui/compare/session_chooser.h"

#include "models/common/text.h"
#include "models/compare/comparison.h"
#include "models/compare/joined_sides.h"
#include "ui/common/layouts.h"
#include "ui/common/segments.h"
#include "ui/common/widget_parts.h"

#include <QCheckBox>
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
constexpr int sideColumn = 3;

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

SessionChooser::SessionChooser(const QList<SessionEntry>& library, const ChosenSessions& chosen, QWidget* parent)
    : QDialog(parent), m_chosen(chosen.paths), m_onB(chosen.paths.mid(std::max(1, chosen.ofFirstSide))),
      m_pooled(new QCheckBox("Pool them into two sides, A and B")), m_list(new QTreeWidget), m_count(paragraph("count"))
{
    setWindowTitle("Choose Sessions");
    auto* search = new QLineEdit;
    search->setPlaceholderText("Search by name, machine, model or date");
    search->setAccessibleName("Search sessions");
    search->setClearButtonEnabled(true);
    m_list->setAccessibleName("Sessions");
    m_list->setHeaderLabels({"Session", "Machine", "Started", "Side"});
    m_list->setRootIsDecorated(false);
    m_list->setUniformRowHeights(true);
    m_list->setAlternatingRowColors(true);
    m_list->header()->resizeSection(0, 300);
    m_list->header()->resizeSection(1, 140);
    m_list->header()->resizeSection(2, 135);
    m_pooled->setChecked(chosen.ofFirstSide > 0);
    m_pooled->setToolTip(
        "For repeats of one thing, such as the nights before and after an upgrade. More repeats find smaller gaps.");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_accept = buttons->addButton("Compare", QDialogButtonBox::AcceptRole);
    m_accept->setDefault(true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(20, 18, 20, 16);
    layout->addWidget(headingOf(*this));
    for (QWidget* part : QList<QWidget*>{search, m_list, m_pooled, m_count, buttons})
        layout->addWidget(part);
    resize(740, 520);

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
        m_onB.removeAll(path);
        // After the first, a session joins the side of the one ticked before it, and the second starts side B.
        if (item->checkState(0) == Qt::Checked) {
            if (!m_chosen.isEmpty() && (m_onB.isEmpty() || m_onB.contains(m_chosen.last())))
                m_onB << path;
            m_chosen << path;
        }
        offerSides();
    });
    connect(m_pooled, &QCheckBox::toggled, this, &SessionChooser::offerSides);
    connect(buttons->addButton("Add Files…", QDialogButtonBox::ActionRole), &QPushButton::clicked, this, [this] {
        for (const QString& path : QFileDialog::getOpenFileNames(this, "Add Sessions", {}, "Sessions (*.twinbench)"))
            addFile(path);
    });
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    offerSides();
}

ChosenSessions SessionChooser::chosen() const
{
    if (!m_pooled->isChecked())
        return {m_chosen};
    QStringList paths = m_chosen;
    const auto firstOfB = std::stable_partition(paths.begin(), paths.end(),
                                                [this](const QString& path) { return !m_onB.contains(path); });
    const auto ofFirstSide = static_cast<int>(firstOfB - paths.begin());
    return {paths, ofFirstSide};
}

void SessionChooser::addEntry(const SessionEntry& entry)
{
    const QStringList shown{oneLine(entry.example ? entry.name + " (example)" : entry.name),
                            oneLine(entry.machineName()), entry.startedAt.toLocalTime().toString("yyyy-MM-dd HH:mm")};
    auto* item = new QTreeWidgetItem(shown);
    item->setSizeHint(0, {0, fontMetrics().height() + 14});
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

void SessionChooser::offerSides()
{
    m_list->setColumnHidden(sideColumn, !m_pooled->isChecked());
    for (int row = 0; row < m_list->topLevelItemCount(); ++row) {
        QTreeWidgetItem* item = m_list->topLevelItem(row);
        const QString path = item->data(0, pathRole).toString();
        if (!m_pooled->isChecked() || !m_chosen.contains(path)) {
            m_list->removeItemWidget(item, sideColumn);
        } else if (!m_list->itemWidget(item, sideColumn)) {
            auto* side = new Segments(text("Side of %1, %2", item->text(0), item->text(2)), {"A", "B"});
            side->setCurrentIndex(m_onB.contains(path));
            connect(side, &Segments::currentChanged, this, [this, path](int isB) {
                m_onB.removeAll(path);
                if (isB)
                    m_onB << path;
                updateCount();
            });
            auto* holder = new QWidget;
            holder->setLayout(across({side, BoxItem::space()}));
            m_list->setItemWidget(item, sideColumn, holder);
        }
    }
    updateCount();
}

void SessionChooser::updateCount()
{
    const qsizetype count = m_chosen.size();
    if (m_pooled->isChecked()) {
        const int onA = chosen().ofFirstSide;
        const bool hasBoth = onA > 0 && onA < count;
        m_accept->setEnabled(hasBoth && count <= mostJoinedSessions);
        return m_count->setText(
            !hasBoth ? "Tick sessions, and put at least one on each side."
            : count > mostJoinedSessions
                ? text("%1 are ticked; the limit is %2.", count, mostJoinedSessions)
                : text("%1 on A, the baseline, and %2 on B.", counted(onA, "session"), count - onA));
    }
    m_accept->setEnabled(count > 0 && count <= mostComparedSessions);
    m_count->setText(count == 0   ? "Tick two to eight sessions, or one to compare its rows."
                     : count == 1 ? "One session: its rows are compared with each other."
                     : count > mostComparedSessions
                         ? text("%1 are ticked; the limit is %2, unless they are pooled.", count, mostComparedSessions)
                         : text("%1 sessions. The first that you ticked is the baseline.", count));
}

} // namespace twinbench
