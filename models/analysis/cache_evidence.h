#pragma once

#include "models/analysis/row_result.h"

#include <QHash>
#include <QSet>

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
    /// Returns whether the trial changes what is known of its server, and so the verdicts on that visit's trials.
    bool add(const LoggedTrial& trial);
    /// Whether a replay of this new prompt has been added already. A replay is timed against the prompt when new.
    bool wasReplayedBeforeItWasNew(const LoggedTrial& trial) const;
    /// The trial must have been added.
    CacheVerdict judge(const LoggedTrial& trial) const;
    /// The part of a TTFT at that server that does not depend on the prompt.
    qint64 fixedUs(const Visit* visit) const;

private:
    struct ServerEvidence {
        /// Its count of cached tokens was seen to rise on a replay, so it can be believed.
        bool counterRose = false;
        /// The most tokens that it counted in a first request of a few words. A chat header cannot be longer.
        int firstRequestTokens = 0;
        /// The most that it took from its cache for a new prompt during the warm-up: the chat header, if all is well.
        int sharedHeader = 0;
        /// A prompt was repeated, and answered.
        bool sawReplay = false;
        /// Most of the replays that it counted as cached took as long as new prompts.
        bool clockDisagrees = false;
        /// Its shortest TTFT before the trials, which is the cost of a request with next to no prompt.
        std::optional<qint64> fixedUs;

        bool operator==(const ServerEvidence&) const = default;
    };

    /// How many tokens of a new prompt may come from the cache without making it a cache hit.
    int allowance(const LoggedTrial& trial) const;
    CacheVerdict counted(const LoggedTrial& trial) const;
    CacheVerdict judgeUnseen(const LoggedTrial& trial, CacheVerdict verdict) const;
    CacheVerdict judgeReplay(const LoggedTrial& trial, CacheVerdict verdict) const;
    CacheVerdict heldAgainstClock(const LoggedTrial& trial, CacheVerdict verdict) const;
    std::optional<bool> tookTooLong(const LoggedTrial& trial, int cachedTokens) const;

    std::map<const Visit*, ServerEvidence> m_servers;
    /// Replays that were counted as cached and took too long, less those that did not.
    QHash<const Visit*, int> m_slowReplayLead;
    /// The TTFT of each prompt when it was new, by salt.
    QHash<quint64, qint64> m_unseenUs;
    QSet<quint64> m_replayedSalts;
};

} // namespace twinbench
