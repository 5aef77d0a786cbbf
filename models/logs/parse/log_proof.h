#pragma once

#include <QMap>
#include <QString>

#include <optional>

namespace twinbench {

/// What a server wrote to its log about one request's use of the prefix cache.
struct LogProof {
    std::optional<int> cachedTokens;
    std::optional<int> processedTokens;
    /// The total size of the prompt caches that mlx_lm.server says it holds.
    std::optional<qint64> heldCacheBytes;

    bool provesCache() const { return cachedTokens || processedTokens; }
};

/// Collects the counts that the readers of each server's lines find.
class LogProofCounts {
public:
    void addCached(int tokens) { m_cached.add(tokens, false); }
    /// The prompt tokens that a timing line says were processed.
    void addProcessed(int tokens) { m_timed.add(tokens, false); }
    /// The total of a progress line, which each of a request's progress lines repeats.
    void addProgressGoal(int tokens) { m_goal.add(tokens, true); }
    void setHeldCacheBytes(qint64 bytes) { m_heldCacheBytes = m_heldCacheBytes.value_or(bytes); }

    LogProof result() const;

private:
    /// A count that is known only as long as a single request has given one.
    struct SoleCount {
        bool isSeen = false;
        std::optional<int> value;

        void add(int count, bool mayRepeat);
    };

    SoleCount m_cached;
    SoleCount m_timed;
    SoleCount m_goal;
    std::optional<qint64> m_heldCacheBytes;
};

/// Reads the lines written during one request. If they hold counts of several requests, none is returned, since it is
/// unknown which is this request's.
LogProof readLogProof(const QString& lines);

/// The settings that llama.cpp says it applied when it loaded a model, by the names it prints.
QMap<QString, QString> readLoggedSettings(const QString& lines);

} // namespace twinbench
