#pragma once

#include "models/library/session_entry.h"

#include <QAbstractListModel>

namespace twinbench {

/// The sidebar's list: the draft plan, whose path is empty, then the sessions that match the search.
class LibraryModel : public QAbstractListModel {
    Q_OBJECT

public:
    /// `NamesRole` holds the names of all that are listed, to shorten one without making it look like another.
    enum Role { PathRole = Qt::UserRole, NamesRole, DetailRole };

    using QAbstractListModel::QAbstractListModel;

    void setEntries(QList<SessionEntry> entries);
    const QList<SessionEntry>& entries() const { return m_entries; }
    /// Every word must occur in the name, machine, date, note or models.
    void setSearch(const QString& search);
    void setDraftDetail(const QString& detail);
    void setRunningPath(const QString& path);
    QModelIndex indexOf(const QString& path) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    /// `Qt::AccessibleDescriptionRole` holds the tooltip, as plain text.
    QVariant data(const QModelIndex& index, int role) const override;

private:
    void filter();
    QString detailOf(const SessionEntry& entry) const;

    QList<SessionEntry> m_entries;
    QList<SessionEntry> m_shown;
    QStringList m_shownNames;
    QString m_search;
    QString m_draftDetail;
    QString m_runningPath;
};

} // namespace twinbench
