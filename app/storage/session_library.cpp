#include "app/storage/session_library.h"

#include "app/platform/paths.h"
#include "app/storage/file_lock.h"
#include "app/storage/files.h"
#include "app/storage/session_follower.h"
#include "models/library/renaming.h"
#include "models/session/session.h"

#include <QDataStream>
#include <QDir>
#include <QSaveFile>

#include <algorithm>

namespace twinbench {
namespace {

constexpr const char* examplesFolder = ":/examples";
constexpr qint32 indexVersion = 2;

struct IndexedSession {
    qint64 size = -1;
    qint64 modifiedMs = 0;
    SessionEntry entry;
};

using LibraryIndex = QHash<QString, IndexedSession>;

template <class Indexed, class Visit>
void visitIndexed(Indexed& one, Visit visit)
{
    auto& entry = one.entry;
    visit(one.size, one.modifiedMs, entry.path, entry.name, entry.machine, entry.startedAt, entry.note, entry.models,
          entry.hasCheck, entry.finished, entry.givenMachine);
}

QString indexPath()
{
    return cacheFolder() + "/library.index";
}

LibraryIndex readIndex()
{
    QFile file(indexPath());
    if (!file.open(QIODevice::ReadOnly))
        return {};
    QDataStream stream(&file);
    stream.setVersion(QDataStream::Qt_6_0);
    qint32 version = 0;
    stream >> version;
    LibraryIndex index;
    while (version == indexVersion && !stream.atEnd() && stream.status() == QDataStream::Ok) {
        IndexedSession one;
        visitIndexed(one, [&](auto&... fields) { (stream >> ... >> fields); });
        index[one.entry.path] = one;
    }
    return stream.status() == QDataStream::Ok ? index : LibraryIndex();
}

/// The index is only a cache, so a failure is ignored: it just makes the next scan slower.
void writeIndex(const LibraryIndex& index)
{
    QDir().mkpath(cacheFolder());
    QSaveFile file(indexPath());
    if (!file.open(QIODevice::WriteOnly))
        return;
    QDataStream stream(&file);
    stream.setVersion(QDataStream::Qt_6_0);
    stream << indexVersion;
    for (const IndexedSession& one : index)
        visitIndexed(one, [&](const auto&... fields) { (stream << ... << fields); });
    commitWhole(file);
}

/// A file that is not a readable session is still listed, so that opening it can say what is wrong.
SessionEntry readEntry(const QFileInfo& info, const std::atomic_bool& cancelled)
{
    Session session;
    std::ignore = SessionFollower(info.filePath(), SessionReader::Detail::Outline)
                      .read([&](Record record) { session.apply(std::move(record)); }, &cancelled);
    QStringList models;
    for (const RowSpec& row : session.rows())
        models << row.id.section('/', -1) << row.model << row.quant << row.setup.label();
    const auto isLabel = [](const auto& numbered) { return numbered.second.kind == AnnotationKind::Label; };
    // Finding the names derives every row, which most sessions can be spared.
    if (std::any_of(session.annotations().begin(), session.annotations().end(), isLabel)) {
        for (const SessionName& name : namesIn(session))
            models << name.given;
    }
    models.removeDuplicates();
    const auto end = session.end();
    return {.path = info.filePath(),
            .name = session.name().isEmpty() ? info.completeBaseName() : session.name(),
            .machine = session.machine().name,
            .startedAt = session.runs().isEmpty() ? info.lastModified() : session.runs().first().startedAt,
            .note = session.note(),
            .models = models.join(' '),
            .finished = session.isImported() || (end && end->reason != RunEnd::Stopped),
            .hasCheck = !session.machineLog().probes.isEmpty(),
            .givenMachine = session.machineName() == session.machine().name ? QString() : session.machineName()};
}

} // namespace

QList<SessionEntry> scanLibrary(const QStringList& otherPaths, const std::atomic_bool& cancelled)
{
    QFileInfoList files = QDir(libraryFolder()).entryInfoList({"*.twinbench"}, QDir::Files, QDir::NoSort);
    for (const QString& path : otherPaths) {
        if (QFileInfo(path).isFile())
            files << QFileInfo(path);
    }
    const LibraryIndex before = readIndex();
    LibraryIndex index;
    bool changed = false;
    for (const QFileInfo& info : files) {
        IndexedSession one = before.value(info.filePath());
        const qint64 modifiedMs = info.lastModified().toMSecsSinceEpoch();
        if (one.size != info.size() || one.modifiedMs != modifiedMs) {
            one = {info.size(), modifiedMs, readEntry(info, cancelled)};
            changed = true;
        }
        if (cancelled)
            return {};
        index[info.filePath()] = one;
    }
    if (changed || index.size() != before.size())
        writeIndex(index);
    QList<SessionEntry> entries;
    for (const IndexedSession& one : std::as_const(index)) {
        entries << one.entry;
        entries.last().beingWritten = !one.entry.finished && isBeingWritten(one.entry.path);
    }
    std::sort(entries.begin(), entries.end(), [](const SessionEntry& a, const SessionEntry& b) {
        return std::tie(b.startedAt, a.path) < std::tie(a.startedAt, b.path);
    });
    for (const QFileInfo& info : QDir(examplesFolder).entryInfoList({"*.twinbench"}, QDir::Files, QDir::Name)) {
        entries << readEntry(info, cancelled);
        entries.last().example = true;
    }
    return entries;
}

} // namespace twinbench
