#pragma once

#include "models/common/result.h"
#include "models/quality/passage.h"

namespace twinbench {

/// Where a reference's passages wait for the other rows, a file for each. Those that were used longest ago go first.
/// The files hold text, so only their owner can read them.
class PassageCache {
public:
    static constexpr qint64 usualLimitBytes = 2LL << 30;

    /// In the cache folder.
    PassageCache();
    PassageCache(QString folder, qint64 limitBytes) : m_folder(std::move(folder)), m_limitBytes(limitBytes) {}

    /// Returns the name to find it by.
    Result<quint64> keep(const Passage& passage) const;
    /// None if it is gone or damaged. A damaged file is removed.
    std::optional<Passage> find(quint64 name) const;
    /// Also counts as a use.
    bool holds(quint64 name) const;

private:
    QString pathOf(quint64 name) const;

    QString m_folder;
    qint64 m_limitBytes;
};

} // namespace twinbench
