#pragma once

#include "app/runner/row_server.h"
#include "app/transport/stream_reader.h"
#include "models/prompts/prompt_maker.h"
#include "models/prompts/salt.h"

namespace twinbench {

/// Names a prompt, so that a later round can send it again.
struct PromptChoice {
    TrialSlot saltSlot;
    int tokens = 0;
    int units = 0;
};

struct RoundOrder {
    TrialSlot slot;
    PromptChoice prompt;
    int outputTokens = 0;
};

struct Observation {
    std::vector<TrialRecord> trials;
    StreamReport firstReport;
    std::optional<qint64> heldCacheBytes;
};

/// Sends one round to a row's server and observes all around it. It judges nothing.
class RoundSender {
public:
    RoundSender(Sweep& sweep, RowServer& server) : prompts(sweep.promptText), m_sweep(sweep), m_server(server) {}

    Task<Observation> observe(RoundOrder order);
    /// Records the trials as one round, and returns the session's verdict on it.
    Task<RoundResult> store(std::vector<TrialRecord> trials);
    Task<RoundResult> send(RoundOrder order);
    /// A slot whose salt no other request of the run has, for a round that is not measured.
    TrialSlot spareSlot(Role role, int tier, int streams = 1);

    PromptMaker prompts;
    Fields fields = Fields::All;

private:
    Task<ServerState> waitForIdle();
    Task<std::vector<StreamReport>> stream(const RoundOrder& order, const QList<HttpRequest>& requests);
    Task<> addTraffic(std::vector<TrialRecord>& trials, const ServerState& before);
    Task<> addLogProof(Observation& observation);
    Task<> explainDeath(std::vector<TrialRecord>& trials);
    qint64 prefillDeadlineMs(const RoundOrder& order) const;
    void sampleMemory();

    Sweep& m_sweep;
    RowServer& m_server;
    std::optional<qint64> m_peakMemory;
    int m_spareSlots = 0;
    bool m_staysBusy = false;
    bool m_counterRose = false;
    int m_silentLogRounds = 0;
    QSet<int> m_killedAtTiers;
};

} // namespace twinbench
