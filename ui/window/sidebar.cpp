#include "ui/window/sidebar.h"

#include "models/common/text.h"
#include "models/library/short_name.h"
#include "ui/common/glyphs.h"
#include "ui/common/layouts.h"
#include "ui/common/widget_parts.h"

#include <QAction>
#include <QHelpEvent>
#include <QLineEdit>
#include <QListWidget>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QToolButton>
#include <QToolTip>

namespace twinbench {
namespace {

constexpr int urlRole = LibraryModel::PathRole;
constexpr int problemRole = LibraryModel::DetailRole + 1;

/// Draws an entry as its name, with a line of details in grey below it.
class TwoLineDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const override
    {
        return {60, 2 * option.fontMetrics.height() + 12};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const Theme theme(option.palette);
        const bool selected = option.state & QStyle::State_Selected;
        const bool focused = selected && option.widget->hasFocus();
        if (selected) {
            painter->setRenderHint(QPainter::Antialiasing);
            painter->setPen(Qt::NoPen);
            painter->setBrush(focused ? option.palette.highlight().color()
                                      : blend(option.palette.window().color(), theme.text, 0.11));
            painter->drawRoundedRect(option.rect.adjusted(8, 1, -8, -1), 6, 6);
        }
        if (!selected && (option.state & QStyle::State_HasFocus)) {
            painter->setRenderHint(QPainter::Antialiasing);
            painter->setPen(QPen(theme.accent, 1.5));
            painter->setBrush(Qt::NoBrush);
            painter->drawRoundedRect(option.rect.adjusted(9, 2, -9, -2), 6, 6);
        }
        const QColor bright = option.palette.highlightedText().color();
        QRect room = option.rect.adjusted(16, 6, -14, -6);
        if (const QVariant problem = index.data(problemRole); problem.isValid()) {
            const Glyph glyph = problem.toBool() ? Glyph::Flagged : Glyph::Proven;
            paintGlyph(*painter, glyph, QRect(room.left(), room.top() + 2, 12, 12),
                       focused ? bright : glyphColour(glyph, theme));
            room.setLeft(room.left() + 18);
        }
        for (const bool detail : {false, true}) {
            painter->setFont(scaledFont(option.font, detail ? 0.88 : 1));
            painter->setPen(focused ? bright : detail ? theme.mutedText : theme.text);
            const QFontMetrics metrics = painter->fontMetrics();
            const auto fits = [&](const QString& words) { return metrics.horizontalAdvance(words) <= room.width(); };
            const QString shown =
                detail
                    ? metrics.elidedText(index.data(LibraryModel::DetailRole).toString(), Qt::ElideMiddle, room.width())
                    : shortNameAmong(index.data().toString(), index.data(LibraryModel::NamesRole).toStringList(), fits);
            painter->drawText(room, Qt::TextSingleLine | (detail ? Qt::AlignBottom : Qt::AlignTop), shown);
        }
    }

    bool helpEvent(QHelpEvent* event, QAbstractItemView* view, const QStyleOptionViewItem&,
                   const QModelIndex& index) override
    {
        QToolTip::showText(event->globalPos(), plainTip(index.data(Qt::AccessibleDescriptionRole).toString()), view);
        return true;
    }
};

void styleList(QListView* list, const QString& accessibleName)
{
    list->setAccessibleName(accessibleName);
    list->setItemDelegate(new TwoLineDelegate(list));
    list->setFrameShape(QFrame::NoFrame);
    list->setUniformItemSizes(true);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list->setVerticalScrollMode(QListView::ScrollPerPixel);
    list->setEditTriggers(QListView::NoEditTriggers);
    list->setContextMenuPolicy(Qt::ActionsContextMenu);
    list->setAttribute(Qt::WA_MacShowFocusRect, false);
    list->viewport()->setAutoFillBackground(false);
    list->verticalScrollBar()->setAttribute(Qt::WA_OpaquePaintEvent, false);
}

QLabel* sectionTitle(const QString& title)
{
    QLabel* label = quietLabel(title);
    label->setFont(scaledFont(label->font(), 0.95, QFont::DemiBold));
    return label;
}

QLabel* sidebarHint()
{
    QLabel* hint = hintLabel();
    hint->setFont(scaledFont(hint->font(), 0.88));
    hint->setContentsMargins(16, 2, 12, 10);
    return hint;
}

QToolButton* smallButton(QAction* action, Glyph glyph)
{
    auto* button = new QToolButton;
    button->setAutoRaise(true);
    button->setIcon(glyphIcon(glyph));
    button->setIconSize({14, 14});
    button->setAccessibleName(action->text());
    button->setToolTip(action->text());
    QObject::connect(button, &QToolButton::clicked, action, &QAction::trigger);
    return button;
}

QString serverDetail(const FoundServer& server)
{
    if (!server.problem.isEmpty())
        return oneLine(server.problem);
    const QString models =
        server.models.size() == 1 ? oneLine(server.models[0].label.model) : counted(server.models.size(), "model");
    return server.version.isEmpty() ? models : models + " · " + oneLine(server.version, 40);
}

QString serversHint(const Catalogue& catalogue)
{
    const QString models = counted(catalogue.onDisk.size(), "model");
    if (catalogue.searching)
        return "Looking for servers and models…";
    if (!catalogue.servers.isEmpty())
        return catalogue.onDisk.isEmpty() ? QString() : text("Also %1 on disk.", models);
    if (catalogue.onDisk.isEmpty())
        return "No running server was found. Twinbench can start one for a model file, or for its own test model.";
    return text("No running server was found. Twinbench can start one for the %1 on disk.", models);
}

} // namespace

Sidebar::Sidebar(LibraryModel& library, QAction* startPage, QAction* addServer, QAction* refreshServers)
    : m_library(library), m_search(new QLineEdit), m_sessions(new QListView), m_noSessions(sidebarHint()),
      m_servers(new QListWidget), m_noServers(sidebarHint())
{
    setMinimumWidth(170);
    m_search->setAccessibleName("Search sessions");
    m_search->setPlaceholderText("Search sessions");
    m_search->setClearButtonEnabled(true);
    styleList(m_sessions, "Sessions");
    styleList(m_servers, "Servers");
    m_sessions->setModel(&library);
    m_sessions->setSelectionMode(QListView::ExtendedSelection);
    m_sessions->setAccessibleDescription("Select two or more to compare them.");
    m_noSessions->setText("No session matches the search.");
    m_noSessions->hide();
    addServerActions();
    setLayout(down({across({m_search}, 0, {10, 10, 10, 10}),
                    across({{sectionTitle("Sessions"), 1}, smallButton(startPage, Glyph::Plus)}, 0, {16, 0, 8, 2}),
                    m_noSessions,
                    {m_sessions, 1},
                    hairline(),
                    across({{sectionTitle("Servers"), 1},
                            smallButton(refreshServers, Glyph::Refresh),
                            smallButton(addServer, Glyph::Plus)},
                           0, {16, 6, 8, 2}),
                    m_servers,
                    m_noServers}));

    connect(m_search, &QLineEdit::textChanged, &library, &LibraryModel::setSearch);
    connect(m_search, &QLineEdit::returnPressed, this, &Sidebar::goToFirstMatch);
    m_search->QWidget::addAction("Go to the Sessions", Qt::Key_Down, this, &Sidebar::goToFirstMatch)
        ->setShortcutContext(Qt::WidgetShortcut);
    connect(&library, &LibraryModel::modelReset, this, &Sidebar::showCurrent);
    connect(m_sessions->selectionModel(), &QItemSelectionModel::selectionChanged, this, &Sidebar::takeSelection);
    // Clicking the session that is already open changes no selection, but must still turn to the Sweep page.
    connect(m_sessions, &QListView::clicked, this, [this](const QModelIndex& index) {
        if (m_several.isEmpty() && index.data(LibraryModel::PathRole) == m_path)
            emit sessionChosen(m_path);
    });
    showCurrent();
    setCatalogue({.searching = true});
}

void Sidebar::setCurrentPath(const QString& path)
{
    m_path = path;
    m_selectsNothing = false;
    m_several.clear();
    showCurrent();
}

void Sidebar::selectNothing()
{
    m_several.clear();
    m_selectsNothing = true;
    showCurrent();
}

void Sidebar::setSessionActions(const QList<QAction*>& actions)
{
    m_sessions->addActions(actions);
}

void Sidebar::insertSessionActions(QAction* before, const QList<QAction*>& actions)
{
    m_sessions->insertActions(before, actions);
}

void Sidebar::setCatalogue(const Catalogue& catalogue)
{
    m_noServers->setText(serversHint(catalogue));
    QStringList lines;
    for (const FoundServer& server : catalogue.servers)
        lines << QStringList{serverTitle(server), oneLine(server.url), serverDetail(server)}.join('\n');
    m_servers->setVisible(!lines.isEmpty());
    if (std::exchange(m_serverLines, lines) == lines)
        return;
    m_servers->clear();
    QStringList titles;
    for (const FoundServer& server : catalogue.servers)
        titles << serverTitle(server);
    for (const FoundServer& server : catalogue.servers) {
        auto* item = new QListWidgetItem(serverTitle(server), m_servers);
        item->setData(urlRole, server.url);
        item->setData(LibraryModel::NamesRole, titles);
        item->setData(LibraryModel::DetailRole, serverDetail(server));
        item->setData(problemRole, !server.problem.isEmpty());
        item->setData(Qt::AccessibleDescriptionRole, lines[m_servers->count() - 1]);
    }
    m_servers->setFixedHeight(std::min(m_servers->count(), 5) * std::max(0, m_servers->sizeHintForRow(0)));
}

void Sidebar::focusSearch()
{
    m_search->setFocus();
    m_search->selectAll();
}

void Sidebar::goToFirstMatch()
{
    m_sessions->setFocus();
    const int row = m_search->text().isEmpty() ? m_sessions->currentIndex().row() : 1;
    if (const QModelIndex index = m_library.index(row); index.isValid())
        m_sessions->selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect);
}

void Sidebar::takeSelection()
{
    if (m_quiet)
        return;
    QStringList selected;
    for (const QModelIndex& index : m_sessions->selectionModel()->selectedIndexes())
        selected << index.data(LibraryModel::PathRole).toString();
    if (selected.isEmpty())
        return showCurrent();
    m_selectsNothing = false;
    // The draft has no figures to compare.
    if (selected.size() > 1)
        selected.removeAll(QString());
    // The session that was chosen first stays the baseline, whichever way the selection grows.
    QStringList ordered = (m_several.isEmpty() ? QStringList{m_path} : m_several) + selected;
    ordered.removeIf([&](const QString& path) { return !selected.contains(path); });
    ordered.removeDuplicates();
    m_several = ordered.size() > 1 ? ordered : QStringList();
    offerSessionActions();
    if (m_several.isEmpty())
        emit sessionChosen(ordered.first());
    else
        emit sessionsChosen(m_several);
}

void Sidebar::showCurrent()
{
    const QScopedValueRollback quiet(m_quiet, true);
    QItemSelectionModel* selection = m_sessions->selectionModel();
    const auto how = m_selectsNothing ? QItemSelectionModel::Clear : QItemSelectionModel::ClearAndSelect;
    selection->setCurrentIndex(m_library.indexOf(m_several.value(0, m_path)), how);
    for (const QString& path : std::as_const(m_several))
        selection->select(m_library.indexOf(path), QItemSelectionModel::Select);
    offerSessionActions();
    m_noSessions->setVisible(m_library.rowCount() == 1 && !m_search->text().isEmpty());
}

/// They act on the open session, which need not be among several that are selected.
void Sidebar::offerSessionActions()
{
    m_sessions->setContextMenuPolicy(m_several.isEmpty() && !m_selectsNothing ? Qt::ActionsContextMenu
                                                                              : Qt::NoContextMenu);
}

void Sidebar::addServerActions()
{
    const auto add = [this](const QString& title, int role, void (Sidebar::*request)(const QString&)) {
        return m_servers->addAction(title, this, [=, this] {
            if (const QListWidgetItem* item = m_servers->currentItem())
                emit(this->*request)(item->data(role).toString());
        });
    };
    QAction* models = add("Add Models from This Server…", Qt::DisplayRole, &Sidebar::modelsRequested);
    QAction* key = add("Enter API Key…", urlRole, &Sidebar::keyRequested);
    add("Remove from List", urlRole, &Sidebar::forgetRequested);
    connect(m_servers, &QListWidget::itemActivated, this,
            [=](const QListWidgetItem* item) { (item->data(problemRole).toBool() ? key : models)->trigger(); });
}

} // namespace twinbench
