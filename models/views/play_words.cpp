#include "models/views/play_words.h"

#include "models/common/text.h"

#include <algorithm>

namespace twinbench {
namespace {

struct CacheSettings {
    const char* dialect;
    const char* noCache;
    const char* blockSize;
    const char* cannotRewind;
    const char* pushedOut;
    const char* idle;
};

/// The last row is for any other server, and stands in where a server has no setting of its own.
constexpr CacheSettings cacheSettings[] = {
    {"llama-server", "--cache-prompt, and no cache_prompt: false in the requests", nullptr,
     "--swa-full for a sliding-window model, or more --ctx-checkpoints",
     "a larger --cache-ram, or a slot for each conversation with -np", "a longer --sleep-idle-seconds, or none"},
    {"mlx-lm", "a --prompt-cache-size of 2 or more", nullptr, nullptr,
     "a larger --prompt-cache-size or --prompt-cache-bytes", nullptr},
    {"ollama", nullptr, nullptr, nullptr, "a slot for each conversation with OLLAMA_NUM_PARALLEL",
     "a longer OLLAMA_KEEP_ALIVE"},
    {"vllm", "--enable-prefix-caching", "a smaller --block-size", nullptr, "a higher --gpu-memory-utilization",
     nullptr},
    {"", "turning the server's prompt cache on", "a smaller cache block, if the server has such a setting",
     "a model with full attention in every layer, or a server that keeps checkpoints",
     "giving the server's prompt cache more memory or slots", "a longer idle time before the server unloads"},
};

} // namespace

QString causeClause(const TurnResult& turn, qint64 pauseMs)
{
    if (turn.cause == LossCause::NoCache)
        return "the server keeps no prompt cache";
    if (turn.cause == LossCause::BlockSize)
        return "the cache keeps only whole blocks";
    if (turn.cause == LossCause::CannotRewind)
        return "the cache cannot rewind to an earlier place in the prompt";
    if (!turn.cause)
        return {};
    if (turn.outgrewCache)
        return "the cache is too small for the prompt";
    return turn.followsOther           ? "another conversation pushed it out of the cache"
           : pauseMs >= shortestIdleMs ? "the server dropped its cache while it was idle"
                                       : "the server dropped it";
}

QString settingToTry(const TurnResult& turn, qint64 pauseMs, const QString& dialect)
{
    if (!turn.cause)
        return {};
    const bool wasIdle = !turn.followsOther && !turn.outgrewCache && pauseMs >= shortestIdleMs;
    const auto setting = turn.cause == LossCause::NoCache        ? &CacheSettings::noCache
                         : turn.cause == LossCause::BlockSize    ? &CacheSettings::blockSize
                         : turn.cause == LossCause::CannotRewind ? &CacheSettings::cannotRewind
                         : wasIdle                               ? &CacheSettings::idle
                                                                 : &CacheSettings::pushedOut;
    const auto own = std::ranges::find_if(cacheSettings, [&](const CacheSettings& server) {
        return server.*setting && (*server.dialect == 0 || dialect == server.dialect);
    });
    return text("Try %1.", (*own).*setting);
}

QString auditCaseTitle(AuditCase auditCase)
{
    constexpr std::array titles{"Adding to the end",      "Editing the end", "Editing the middle",
                                "Changing the head",      "Compacting",      "Returning from another conversation",
                                "Returning after a pause"};
    return titles[static_cast<size_t>(auditCase)];
}

AuditVerdict auditVerdictOf(const TurnResult& turn)
{
    if (!turn.lostMs)
        return AuditVerdict::Unproven;
    if (!turn.cause)
        return AuditVerdict::Kept;
    // A header comes from the cache even where all else is lost. The clock cannot tell a part from the whole.
    const bool keptSome = turn.cachedTokens > std::max(16, turn.reusableTokens / 20);
    return keptSome || turn.cause == LossCause::BlockSize ? AuditVerdict::Partly : AuditVerdict::Lost;
}

QString limitsText(const TurnLimits& limits)
{
    QStringList parts;
    if (limits.maxWaitS)
        parts << text("a wait of %1 s", QString::number(*limits.maxWaitS));
    if (limits.minDecodeTps)
        parts << text("%1 tok/s", QString::number(*limits.minDecodeTps));
    return parts.join(" and ");
}

QString historySentence(const Plan& plan)
{
    return plan.playsTrace() ? "The prompts hold the trace's replies and not the server's own, so its cache has to "
                               "rewind at every turn."
                             : "The prompts hold the server's own replies.";
}

const RoundResult* typicalPlayOf(const CellResult& cell)
{
    std::vector<const RoundResult*> accepted;
    for (const RoundResult& round : cell.rounds) {
        if (round.play && round.status == Status::Accepted)
            accepted.push_back(&round);
    }
    if (accepted.empty()) {
        const auto& plays = cell.unfinished.empty() ? cell.rounds : cell.unfinished;
        return plays.empty() || !plays.back().play ? nullptr : &plays.back();
    }
    const auto isUntimed = [](const RoundResult* play) { return !play->playMs; };
    if (!std::ranges::all_of(accepted, isUntimed))
        std::erase_if(accepted, isUntimed);
    std::ranges::stable_sort(accepted, {}, &RoundResult::playMs);
    return accepted[(accepted.size() - 1) / 2];
}

} // namespace twinbench
