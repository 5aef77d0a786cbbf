#include "ui/window/edit_menu.h"

#include "models/editor/sweep_document.h"

#include <QAbstractItemView>
#include <QAbstractSpinBox>
#include <QApplication>
#include <QComboBox>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QPlainTextEdit>
#include <QTextEdit>

#include <algorithm>
#include <array>

namespace twinbench {
namespace {

/// macOS finds these by their exact titles, and then lends them to its Open and Save panels.
constexpr std::array<std::pair<const char*, QKeySequence::StandardKey>, 4> standardItems{
    {{"Cut", QKeySequence::Cut},
     {"Copy", QKeySequence::Copy},
     {"Paste", QKeySequence::Paste},
     {"Select All", QKeySequence::SelectAll}}};

bool showsText(const QWidget* widget)
{
    const auto* box = qobject_cast<const QComboBox*>(widget);
    return qobject_cast<const QLineEdit*>(widget) || qobject_cast<const QAbstractSpinBox*>(widget) ||
           qobject_cast<const QTextEdit*>(widget) || qobject_cast<const QPlainTextEdit*>(widget) ||
           qobject_cast<const QLabel*>(widget) || (box && box->isEditable());
}

bool editsText(const QWidget* widget)
{
    return showsText(widget) && !qobject_cast<const QLabel*>(widget) && !widget->property("readOnly").toBool();
}

/// Qt's text widgets and views share no interface for editing, but all of them know the standard keys.
std::function<void()> pressing(QWidget* widget, QKeySequence::StandardKey key)
{
    return [widget, keys = QKeySequence(key)[0]] {
        QKeyEvent press(QEvent::KeyPress, keys.key(), keys.keyboardModifiers());
        QCoreApplication::sendEvent(widget, &press);
    };
}

std::function<void()> triggering(QAction* action)
{
    if (!action->isEnabled())
        return nullptr;
    return [action] { action->trigger(); };
}

std::function<void()> standardAct(QWidget* widget, QKeySequence::StandardKey key)
{
    if (!widget)
        return nullptr;
    for (QAction* action : widget->actions()) {
        if (action->shortcut() == QKeySequence(key))
            return triggering(action);
    }
    const auto* view = qobject_cast<QAbstractItemView*>(widget);
    const bool selectsMany = view && view->selectionMode() != QAbstractItemView::SingleSelection &&
                             view->selectionMode() != QAbstractItemView::NoSelection;
    const bool applies = key == QKeySequence::Copy        ? showsText(widget) || view
                         : key == QKeySequence::SelectAll ? showsText(widget) || selectsMany
                                                          : editsText(widget);
    return applies ? pressing(widget, key) : nullptr;
}

} // namespace

EditMenu::EditMenu(SweepDocument& document, QWidget* window) : QMenu("&Edit", window), m_document(document)
{
    m_undo = addHistoryItem("Undo", Qt::CTRL | Qt::Key_Z, true);
    m_redo = addHistoryItem("Redo", Qt::CTRL | Qt::SHIFT | Qt::Key_Z, false);
    addSeparator();
    for (const auto& [title, key] : standardItems)
        addItem(title, {QKeySequence(key)}, [this, key = key] { return standardAct(m_focused, key); });
    connect(qApp, &QApplication::focusChanged, this, [this](QWidget*, QWidget* now) { followFocus(now); });
}

QAction* EditMenu::addItem(const QString& title, const QList<QKeySequence>& keys, const std::function<Act()>& actNow)
{
    QAction* item = addAction(title, this, [actNow] {
        if (const Act act = actNow())
            act();
    });
    item->setShortcuts(keys);
    // Where Qt delivers the keys, they go straight to the widget. Qt would drop a key that two actions claim.
    item->setShortcutContext(Qt::WidgetShortcut);
    item->setEnabled(false);
    m_items.append({item, actNow});
    return item;
}

QAction* EditMenu::addHistoryItem(const QString& title, const QKeySequence& key, bool isUndo)
{
    QAction* item = addItem(title, {key}, [this, isUndo]() -> Act {
        if (editsText(m_focused))
            return pressing(m_focused, isUndo ? QKeySequence::Undo : QKeySequence::Redo);
        const PlanHistory& history = m_document.history();
        if (!undoesPlan() || (isUndo ? history.undoLabel() : history.redoLabel()).isEmpty())
            return nullptr;
        return [this, isUndo] { isUndo ? m_document.undo() : m_document.redo(); };
    });
    item->setShortcutContext(Qt::WindowShortcut);
    return item;
}

void EditMenu::addActionsOf(QWidget& widget)
{
    for (QAction* action : widget.actions()) {
        const auto hasKeyOf = [action](const auto& item) { return action->shortcut() == QKeySequence(item.second); };
        if (action->isSeparator()) {
            addSeparator();
        } else if (std::ranges::none_of(standardItems, hasKeyOf)) {
            // Without NoRole, macOS may move an item to the program's menu because of a word in its title.
            addItem(action->text(), action->shortcuts(), [this, action, &widget] {
                return m_focused == &widget ? triggering(action) : nullptr;
            })->setMenuRole(QAction::NoRole);
        }
    }
}

void EditMenu::setEditsPlan(bool edits)
{
    m_editsPlan = edits;
    refresh();
}

bool EditMenu::undoesPlan() const
{
    return m_editsPlan && !editsText(m_focused) && (!m_focused || m_focused->window() == parentWidget());
}

void EditMenu::followFocus(QWidget* focused)
{
    // Choosing an item by the keyboard moves the focus to the menus for a moment.
    if (qobject_cast<QMenuBar*>(focused) || qobject_cast<QMenu*>(focused))
        return;
    for (QAction* action : m_focused ? m_focused->actions() : QList<QAction*>())
        disconnect(action, &QAction::enabledChanged, this, &EditMenu::refresh);
    m_focused = focused;
    for (QAction* action : m_focused ? m_focused->actions() : QList<QAction*>())
        connect(action, &QAction::enabledChanged, this, &EditMenu::refresh);
    refresh();
}

void EditMenu::refresh()
{
    for (const auto& [item, actNow] : std::as_const(m_items))
        item->setEnabled(actNow() != nullptr);
    const PlanHistory& history = m_document.history();
    m_undo->setText(("Undo " + (undoesPlan() ? history.undoLabel() : QString())).trimmed());
    m_redo->setText(("Redo " + (undoesPlan() ? history.redoLabel() : QString())).trimmed());
}

} // namespace twinbench
