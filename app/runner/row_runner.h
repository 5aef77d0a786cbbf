#pragma once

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
    Task<> close(RowServer::Closing closing) { return m_server.close(closing); }

private:
    Task<> sendWarmUps();
    Task<> recoverFromPreparation();
    Task<> recover(RoundResult failed);
    Task<bool> comesBack();
    void giveUp(Error why);
    const RowResult& result() const { return m_sweep.session().result(m_row.key); }

    Sweep& m_sweep;
    SweepWatch& m_watch;
    OpenRow& m_row;
    RowServer m_server;
    RoundSender m_sender;
    RowPreparation m_preparation;
    int m_restarts = 0;
    std::ptrdiff_t m_preparationSeen = 0;
};

} // namespace twinbench
