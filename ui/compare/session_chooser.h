#pragma once

#include "models/library/session_entry.h"

#include <QDialog>

class QCheckBox;
class QLabel;
class QTreeWidget;

namespace twinbench {

struct ChosenSessions {
    QStringList paths;
    /// See `CompareChoice::sessionsOfFirstSide`.
    int ofFirstSide = 0;
};

/// Ticks sessions, from the library or from files, to compare one by one or as two sides.
class SessionChooser : public QDialog {
    Q_OBJECT

public:
    SessionChooser(const QList<SessionEntry>& library, const ChosenSessions& chosen, QWidget* parent);

    /// In the order ticked, side A before side B.
    ChosenSessions chosen() const;

private:
    void addEntry(const SessionEntry& entry);
    void addFile(const QString& path);
    void offerSides();
    void updateCount();

    QStringList m_chosen;
    /// Those of the ticked that are on side B, if there are sides.
    QStringList m_onB;
    QCheckBox* m_pooled;
    QTreeWidget* m_list;
    QLabel* m_count;
    QPushButton* m_accept = nullptr;
};

} // namespace twinbench
