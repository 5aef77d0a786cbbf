#pragma once

#include "app/storage/session_file.h"

#include <QMap>

namespace twinbench {

/// Where a session that was measured elsewhere comes from. It is kept beside the session, as SESSION.remote.
struct MirrorOrigin {
    QString host;
    QString run;
    /// The seed of the first run. It tells this session from a later one that was saved under the same name.
    quint64 seed = 0;
    /// The remote machine may hold records that this copy lacks.
    bool open = true;
    /// Annotations made here take record numbers too, so ours run ahead of the remote machine's.
    /// The key is a remote number; the value is how much higher ours are from that record on.
    QMap<qint64, qint64> shifts;
    /// The remote number of the last annotation that was made there.
    qint64 lastRemoteAnnotation = 0;
};

/// None for a session that was measured here.
std::optional<MirrorOrigin> mirrorOrigin(const QString& sessionPath);

/// This machine's copy of a session that another machine writes, locked for as long as it is followed.
class Mirror {
public:
    /// A session that it replaces stays until the first trial arrives.
    static Result<std::unique_ptr<Mirror>> create(const QString& path, MirrorOrigin origin, bool replace);
    static Result<std::unique_ptr<Mirror>> open(const QString& path, const std::atomic_bool* cancelled = nullptr);

    /// Stores those of the remote machine's records that the copy lacks, with one write and one sync.
    /// Records that were lost to damage are put back in their places.
    Result<> take(const QList<Record>& remoteRecords);
    Result<> annotate(std::vector<RecordBody> annotations);
    Result<> setOpen(bool open);
    /// Removes the files.
    void discard();

    /// The remote number up to which the copy is whole, and after which records are wanted.
    qint64 fetched() const { return m_fetched; }
    const MirrorOrigin& origin() const { return m_origin; }
    const Session& session() const { return m_file->session(); }
    SessionFile& file() { return *m_file; }

private:
    qint64 ownNumber(qint64 remoteNumber) const;
    /// For one of our numbers that belongs to an annotation made here, a remote number at or before that place.
    qint64 remoteNumberAtOrBefore(qint64 ownNumber) const;
    Result<> restoreLost(const QList<Record>& records);
    Result<> storeOrigin();
    Result<> keepOriginBesideFile();

    std::unique_ptr<SessionFile> m_file;
    MirrorOrigin m_origin;
    /// Where the origin was last stored.
    QString m_originPath;
    qint64 m_fetched = 0;
    /// The remote number of the newest record in the copy. Above `m_fetched` only while lost records are fetched.
    qint64 m_newest = 0;
    bool m_isDamaged = false;
};

} // namespace twinbench
