#pragma once

#include <QMenu>
#include <QPointer>

namespace twinbench {

class SweepDocument;

/// The Edit menu, whose items act on the widget that has the keyboard's focus.
///
/// On macOS an enabled menu item takes its key from every widget, whatever its shortcut context. So an action that is
/// meant for one widget never stands in the menu bar itself: an item of this menu stands in for it, and is enabled only
/// while that widget has the focus. To take part in Cut, Copy, Paste or Select All, a widget needs only an action with
/// the standard key.
class EditMenu : public QMenu {
    Q_OBJECT

public:
    EditMenu(SweepDocument& document, QWidget* window);

    /// Lists the widget's actions, except those that the standard items reach already.
    void addActionsOf(QWidget& widget);
    /// Whether Undo and Redo apply to the plan, while no text is being edited.
    void setEditsPlan(bool edits);

private:
    /// What an item does now. Empty if it can do nothing.
    using Act = std::function<void()>;

    QAction* addItem(const QString& title, const QList<QKeySequence>& keys, const std::function<Act()>& actNow);
    QAction* addHistoryItem(const QString& title, const QKeySequence& key, bool isUndo);
    bool undoesPlan() const;
    void followFocus(QWidget* focused);
    void refresh();

    SweepDocument& m_document;
    QPointer<QWidget> m_focused;
    QList<std::pair<QAction*, std::function<Act()>>> m_items;
    QAction* m_undo = nullptr;
    QAction* m_redo = nullptr;
    bool m_editsPlan = false;
};

} // namespace twinbench
