#pragma once

#include "models/analysis/row_result.h"

#include <QHash>

#include <map>

namespace twinbench {

struct CacheVerdict {
    CacheProof proof = CacheProof::None;
    std::optional<int> cachedTokens;
    std::optional<Finding> finding;
};

/// What a row's trials, taken together, show about its server's prefix cache.
class CacheEvidence {
public:
    explicit CacheEvidence(const RowLog& log);

    CacheVerdict judge(const LoggedTrial& trial) const;

private:
    struct ServerEvidence {
        bool counterRose = false;
        /// The most that a probe of a few words was counted as, which bounds any header.
        int probeTokens = 0;
        int sharedHeader = 0;
    };

    int allowance(const LoggedTrial& trial) const;
    CacheVerdict counted(const LoggedTrial& trial) const;
    CacheVerdict judgeUnseen(const LoggedTrial& trial, CacheVerdict verdict) const;
    CacheVerdict judgeReplay(const LoggedTrial& trial, CacheVerdict verdict) const;

    std::map<const Visit*, ServerEvidence> m_servers;
    /// The TTFT of each prompt when it was new, by salt.
    QHash<quint64, qint64> m_unseenUs;
};

} // namespace twinbench
