#include "models/library/library_model.h"

#include "models/common/text.h"
#include "models/editor/catalogue.h"

#include <algorithm>

namespace twinbench {
namespace {

QString listedName(const SessionEntry& entry)
{
    return entry.name.isEmpty() ? "Untitled" : oneLine(entry.name, 500);
}

} // namespace

void LibraryModel::setEntries(QList<SessionEntry> entries)
{
    m_entries = std::move(entries);
    filter();
}

void LibraryModel::setSearch(const QString& search)
{
    m_search = search.trimmed();
    filter();
}

void LibraryModel::setDraftDetail(const QString& detail)
{
    if (std::exchange(m_draftDetail, detail) != detail)
        emit dataChanged(index(0), index(0));
}

void LibraryModel::setRunningPath(const QString& path)
{
    if (std::exchange(m_runningPath, path) != path)
        emit dataChanged(index(0), index(rowCount() - 1));
}

QModelIndex LibraryModel::indexOf(const QString& path) const
{
    const auto found =
        std::find_if(m_shown.begin(), m_shown.end(), [&](const SessionEntry& entry) { return entry.path == path; });
    return index(path.isEmpty() ? 0 : static_cast<int>(found - m_shown.begin()) + 1);
}

int LibraryModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_shown.size()) + 1;
}

QVariant LibraryModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const bool draft = index.row() == 0;
    const SessionEntry entry = draft ? SessionEntry{.name = "Next sweep"} : m_shown[index.row() - 1];
    switch (role) {
    case Qt::DisplayRole:
        return listedName(entry);
    case NamesRole:
        return m_shownNames;
    case PathRole:
        return entry.path;
    case DetailRole:
        return draft ? m_draftDetail : detailOf(entry);
    case Qt::AccessibleDescriptionRole:
        return draft ? "The plan that Run will measure next."
                     : QStringList{oneLine(entry.name), detailOf(entry), entry.note.left(600)}.join('\n').trimmed();
    default:
        return {};
    }
}

void LibraryModel::filter()
{
    QList<SessionEntry> shown = m_entries;
    if (!m_search.isEmpty()) {
        shown.removeIf([&](const SessionEntry& entry) {
            const QString date = entry.startedAt.toLocalTime().toString("yyyy-MM-dd MMMM");
            return !matchesSearch(QStringList{entry.name, detailOf(entry), date, entry.note, entry.models}.join(' '),
                                  m_search);
        });
    }
    if (shown == m_shown)
        return;
    beginResetModel();
    m_shown = std::move(shown);
    m_shownNames.clear();
    for (const SessionEntry& entry : std::as_const(m_shown))
        m_shownNames << listedName(entry);
    endResetModel();
}

QString LibraryModel::detailOf(const SessionEntry& entry) const
{
    const QDateTime started = entry.startedAt.toLocalTime();
    const bool thisYear = started.date().year() == QDate::currentDate().year();
    const QString date = started.toString(thisYear ? "d MMM HH:mm" : "d MMM yyyy");
    QStringList parts{entry.path == m_runningPath || entry.beingWritten ? "Running"
                      : entry.example                                   ? "Example"
                      : entry.finished                                  ? date
                                                                        : "Unfinished · " + date,
                      oneLine(entry.machineName(), 60)};
    parts.removeAll(QString());
    return parts.join(" · ");
}

} // namespace twinbench
