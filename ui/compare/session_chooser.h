#pragma once

#include "models/library/session_entry.h"

#include <QDialog>

class QLabel;
class QTreeWidget;

namespace twinbench {

/// Ticks up to eight sessions, from the library or from files.
class SessionChooser : public QDialog {
    Q_OBJECT

public:
    SessionChooser(const QList<SessionEntry>& library, QStringList chosen, QWidget* parent);

    /// In the order ticked.
    QStringList paths() const { return m_chosen; }

private:
    void addEntry(const SessionEntry& entry);
    void addFile(const QString& path);
    void updateCount();

    QStringList m_chosen;
    QTreeWidget* m_list;
    QLabel* m_count;
    QPushButton* m_accept = nullptr;
};

} // namespace twinbench
