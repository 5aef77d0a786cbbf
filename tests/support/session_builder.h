#pragma once

#include "models/session/session.h"

namespace twinbench::test {

/// A plan with one attached server and the rows "r1", "r2"… of these model ids.
Plan planOf(const QStringList& models, const QList<int>& contexts);

/// A faultless trial with recorded times: by default 65 tokens, one in each event, and a correct count of cached
/// tokens.
TrialRecord trialOf(const CellKey& cell, double ttftMs, double decodeTps = 100, int tokens = 65);

/// Makes sessions from recorded times, with no server and no clock.
class SessionBuilder {
public:
    /// Starts a run. Each row gets a server whose cache counter is proven, unless `proveCounters` is off.
    explicit SessionBuilder(const Plan& plan, const QString& machine = "studio-a", bool proveCounters = true,
                            int hoursLater = 0);

    qint64 add(RecordBody body);
    /// Numbers the trial, and gives it a salt if it has none. A replay gets the salt of the trial before, since it
    /// repeats that prompt.
    qint64 addTrial(TrialRecord trial) { return addRound({std::move(trial)}); }
    qint64 addRound(std::vector<TrialRecord> streams);

    const Session& session() const { return m_session; }
    const CellResult& cell(const CellKey& key) const { return *m_session.cell(key); }
    const TrialResult& trial(qint64 number) const;
    /// The session as a file.
    QByteArray bytes() const { return m_bytes; }

private:
    Session m_session;
    QByteArray m_bytes;
    /// By cell and launch.
    std::map<std::pair<CellKey, int>, int> m_trialCounts;
    quint64 m_salt = 0;
};

} // namespace twinbench::test
