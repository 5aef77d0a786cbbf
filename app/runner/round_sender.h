#pragma once

#include "app/runner/row_server.h"
#include "app/transport/stream_reader.h"
#include "models/prompts/prompt_maker.h"
#include "models/schedule/workload.h"

namespace twinbench {

/// A round that has been sent, and is not on record yet.
struct Observation {
    std::vector<TrialRecord> trials;
    StreamReport firstReport;
    std::optional<qint64> heldCacheBytes;
};

/// How the latest warm-up went. Each warm trial records it.
struct WarmUpFacts {
    bool skipped = false;
    std::optional<double> tps;
    std::optional<double> usualTps;
};

/// Sends one round to a row's server, and notes what the server and the machine did meanwhile. It judges nothing.
class RoundSender {
public:
    RoundSender(Sweep& sweep, RowServer& server, PromptMaker& prompts)
        : prompts(prompts), m_sweep(sweep), m_server(server)
    {
    }

    /// With `patienceMs`, it waits only that long for a first token, and not for the server to be idle.
    Task<Observation> observe(RoundRequest request, std::optional<qint64> patienceMs = std::nullopt);
    /// Records the trials as one round, and returns the session's verdict on it.
    Task<RoundResult> store(std::vector<TrialRecord> trials);
    /// Observes a round, and stores it.
    Task<RoundResult> send(RoundRequest request, std::optional<qint64> patienceMs = std::nullopt);

    // For a play, which does these once for all its turns.
    Task<ServerState> waitForIdle();
    Task<> addTraffic(std::vector<TrialRecord>& trials, const ServerState& before);
    /// Adds what the server's exit or its log says. Only one task may be in it at a time.
    Task<> explainFailure(std::vector<TrialRecord>& trials);
    qint64 prefillDeadlineMs(const RoundRequest& request) const;

    PromptMaker& prompts;
    RequestFields fields = RequestFields::All;
    WarmUpFacts warmUp;

private:
    Prompt promptFor(const RoundRequest& request, quint64 salt, std::optional<int> textNumber);
    Task<std::vector<StreamReport>> stream(const RoundRequest& request, const QList<HttpRequest>& messages,
                                           qint64 prefillMs);
    Task<> addWhatFollowed(Observation& observation, const std::optional<ServerState>& before);
    Task<> addLogProof(Observation& observation);
    Task<> explainDeath(std::vector<TrialRecord>& trials);
    /// A server that lives on often tells the client only "Compute error", and the cause to its log.
    Task<> addCauseFromLog(std::vector<TrialRecord>& trials);
    void sampleMemory();

    Sweep& m_sweep;
    RowServer& m_server;
    GrowingPrompt m_passPrompt;
    std::optional<qint64> m_peakMemory;
    qint64 m_sampledUs = 0;
    bool m_staysBusy = false;
    bool m_counterRose = false;
    bool m_showsPrefillSteps = false;
    int m_silentLogRounds = 0;
    QSet<int> m_killedAtTiers;
};

} // namespace twinbench
