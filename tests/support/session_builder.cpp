#include "tests/support/session_builder.h"

#include "models/records/record_json.h"
#include "models/records/session_reader.h"

#include <cmath>
#include <stdexcept>

namespace twinbench::test {
namespace {

QDateTime builtAt()
{
    return QDateTime::fromString("2026-01-02T03:04:05.000Z", Qt::ISODateWithMs);
}

} // namespace

Plan planOf(const QStringList& models, const QList<int>& contexts)
{
    Plan plan{.name = "Test plan", .contexts = contexts, .outputTokens = 65};
    plan.servers["local"] = {.url = "http://127.0.0.1:1"};
    for (const QString& model : models)
        plan.rows << RowSpec{.server = "local", .id = model};
    plan.assignRowKeys();
    return plan;
}

TrialRecord trialOf(const CellKey& cell, double ttftMs, double decodeTps, int tokens)
{
    const int prompt = cell.context + modeInfo(cell.mode).addedTokens;
    const int cached = cell.mode == Mode::Cached ? prompt - 1 : cell.mode == Mode::FollowUp ? cell.context : 0;
    TrialRecord trial{.cell = cell,
                      .trial = 0,
                      .startedAt = builtAt(),
                      .sentTokens = prompt,
                      .promptUnits = prompt,
                      .askedTokens = tokens,
                      .usage = {prompt, cached, tokens},
                      .finishReason = "length",
                      .httpStatus = 200};
    trial.events.gapsUs.assign(tokens, std::llround(1e6 / decodeTps));
    trial.events.gapsUs.front() = std::llround(ttftMs * 1000);
    trial.events.textBytes.assign(tokens, 3);
    return trial;
}

SessionBuilder::SessionBuilder(const Plan& plan, const QString& machine, bool proveCounters, int hoursLater)
    : m_bytes(sessionHeader())
{
    add(PlanRecord{plan});
    add(RunRecord{builtAt().addSecs(3600LL * hoursLater),
                  "test",
                  1 + static_cast<quint64>(hoursLater),
                  {machine, "Test chip", 8, 64'000'000'000, "Test OS"}});
    for (const RowSpec& row : plan.rows) {
        add(ServerRecord{.row = row.key,
                         .dialect = "llama-server",
                         .version = "b1",
                         .label = labelFromId(row.id),
                         .contextLimit = 1 << 20,
                         .slotCount = 4});
        for (const Mode mode : proveCounters ? QList{Mode::Uncached, Mode::Cached} : QList<Mode>()) {
            TrialRecord warmUp = trialOf({row.key, 512, mode}, mode == Mode::Cached ? 5 : 100);
            warmUp.role = Role::WarmUp;
            addTrial(warmUp);
        }
    }
}

qint64 SessionBuilder::add(RecordBody body)
{
    Record record{m_session.lastNumber() + 1, std::move(body)};
    m_bytes += serializeRecord(record);
    m_session.apply(std::move(record));
    return m_session.lastNumber();
}

qint64 SessionBuilder::addRound(std::vector<TrialRecord> streams)
{
    const qint64 round = m_session.lastNumber() + 1;
    const TrialRecord first = streams.front();
    const int number = first.trial > 0               ? first.trial
                       : first.role == Role::Measure ? ++m_trialCounts[{first.cell, first.launch()}]
                                                     : 1;
    const bool repeats = first.cell.mode == Mode::Cached || first.cell.mode == Mode::FollowUp;
    m_salt += repeats ? 0 : limits::maxConcurrency;
    int stream = 0;
    for (TrialRecord& trial : streams) {
        trial.round = round;
        trial.trial = number;
        trial.stream = trial.turn ? trial.stream : ++stream;
        trial.salt = trial.salt != 0 ? trial.salt : m_salt + stream;
        add(std::move(trial));
    }
    return round;
}

const TrialResult& SessionBuilder::trial(qint64 number) const
{
    for (const RowSpec& row : m_session.rows()) {
        if (const RoundResult* round = m_session.result(row.key).round(number))
            return round->streams.front();
    }
    throw std::out_of_range("no such round");
}

} // namespace twinbench::test
