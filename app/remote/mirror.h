#pragma once

#include "app/storage/session_file.h"

namespace twinbench {

/// Where a session that was measured elsewhere comes from. It is kept beside the session, as SESSION.remote.
struct MirrorOrigin {
    QString host;
    QString run;
    /// The first run's, which tells the session from a later one under the same name.
    quint64 seed = 0;
    /// The far side may hold records that this copy lacks.
    bool open = true;
    /// Annotations made here take record numbers too. From each far number on: how much higher ours are.
    QMap<qint64, qint64> shifts;
    /// The far number of the last annotation that came from there.
    qint64 lastFarAnnotation = 0;
};

/// None for a session that was measured here.
std::optional<MirrorOrigin> mirrorOrigin(const QString& sessionPath);

/// This machine's copy of a session that another machine writes, locked for as long as it is followed.
class Mirror {
public:
    static Result<std::unique_ptr<Mirror>> create(const QString& path, MirrorOrigin origin, bool replace);
    static Result<std::unique_ptr<Mirror>> open(const QString& path);

    /// Appends the far side's record, unless it is here already.
    Result<> take(Record record);
    Result<> annotate(const AnnotationRecord& annotation);
    Result<> setOpen(bool open);
    /// Removes the files.
    void discard();

    /// The far number of the last record taken.
    qint64 fetched() const { return m_fetched; }
    const MirrorOrigin& origin() const { return m_origin; }
    const Session& session() const { return m_file->session(); }
    QString path() const { return m_file->path(); }

private:
    qint64 ownNumber(qint64 farNumber) const;
    Result<> storeOrigin() const;

    std::unique_ptr<SessionFile> m_file;
    MirrorOrigin m_origin;
    qint64 m_fetched = 0;
};

} // namespace twinbench
