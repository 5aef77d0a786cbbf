#pragma once

#include "app/runner/passage_scorer.h"
#include "app/runner/row_preparation.h"
#include "app/runner/sweep_watch.h"
#include "models/schedule/scheduler.h"

namespace twinbench {

/// Carries out the scheduler's steps on one row's server, and brings that server back when it fails. It chooses no
/// trial; what it learns goes into the `OpenRow`.
class RowRunner {
public:
    RowRunner(Sweep& sweep, SweepWatch& watch, const RowTarget& target, OpenRow& row);

    /// Also starts a new visit after the server has died.
    Task<> open();
    Task<> warmUp();
    Task<> fitPrompt(int tokens);
    Task<> send(RoundRequest request);
    Task<> score(step::Score step);
    Task<> close(RowServer::Closing closing);

private:
    Task<> sendWarmUps();
    Task<> recoverFromPreparation();
    Task<> recover(RoundResult failed);
    /// Goes on with another form of prompt, from `earliest` on, if one works.
    Task<bool> changeForm(PromptKind earliest, QString why);
    /// The server's answer to a request of one token. A refusal is believed only if it is repeated.
    Task<RoundResult> askForOneToken(bool afterStall);
    Task<bool> comesBack();
    Task<> restart(QString warning);
    /// Asks the server what it serves. If that has changed, the trials since it was last asked fail, and this returns
    /// how.
    Task<std::optional<QString>> checkIdentity(qint64 timeoutMs = HttpClient::usualTimeoutMs);
    void giveUp(Error why);
    void warnOfFallback();
    const RowResult& result() const { return m_sweep.session().result(m_row.key); }

    Sweep& m_sweep;
    SweepWatch& m_watch;
    OpenRow& m_row;
    RowServer m_server;
    RoundSender m_sender;
    RowPreparation m_preparation;
    /// It lasts for one visit.
    std::optional<PassageScorer> m_scorer;
    int m_restarts = 0;
    int m_brokenPreparations = 0;
    /// The session's last record and the time, when the server's identity was last confirmed.
    qint64 m_confirmedThrough = 0;
    qint64 m_confirmedAtUs = 0;
    bool m_hasUnconfirmedTrials = false;
    qint64 m_lastRoundEndedUs = 0;
    std::ptrdiff_t m_preparationSeen = 0;
    QString m_toldFallback;
};

} // namespace twinbench
