#pragma once

#include "app/runner/passage_writer.h"
#include "app/runner/row_server.h"
#include "app/storage/passage_cache.h"
#include "models/schedule/scheduler.h"

namespace twinbench {

/// Scores passages on one visit to a row's server. A reference writes its passage, reads it twice and leaves it in the
/// cache. Any other row reads it from there once.
class PassageScorer {
public:
    /// The record, or why there is none.
    using Outcome = std::variant<PassageRecord, Finding>;

    PassageScorer(Sweep& sweep, RowServer& server);

    Task<Outcome> score(step::Score step);

private:
    /// A row's predictions at each position of a passage.
    struct Reading {
        std::vector<Distribution> predictions;
        /// The server's count of the tokens before each; 0 where it was not asked.
        std::vector<int> promptTokens;
        std::optional<Finding> failure;
    };

    Task<Outcome> scoreReference(step::Score step);
    Task<Outcome> scoreOther(step::Score step);
    Task<Reading> read(const Passage& passage);
    /// Adds `count` positions from `first` on.
    Task<> readInto(Reading& reading, const Passage& passage, size_t first, int count);
    bool readsTokens(const Passage& passage) const { return m_client.takesTokens() && !passage.ids.empty(); }
    Finding findingOf(const Error& error) const;

    Sweep& m_sweep;
    ProbabilityClient m_client;
    PassageWriter m_writer;
    PassageCache m_cache;
    QString m_serverName;
    /// Null for an attached server.
    LaunchedServer* m_process;
};

} // namespace twinbench
