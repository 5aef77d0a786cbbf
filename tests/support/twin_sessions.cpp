#include "tests/support/twin_sessions.h"

#include "models/records/record_json.h"
#include "models/records/session_reader.h"

#include <cmath>
#include <stdexcept>

namespace twinbench::test {

double SkewedNoise::next(double size)
{
    // A gamma variable of shape 4 has mean 4 and standard deviation 2.
    double gamma = 0;
    for (int part = 0; part < 4; ++part)
        gamma -= std::log((static_cast<double>(m_random.next() >> 11) + 0.5) / 0x1p53);
    return std::exp(size * (gamma - 4) / 2);
}

Plan uncachedPlanOf(const QStringList& models, const QList<int>& contexts)
{
    Plan plan = planOf(models, contexts);
    plan.modes = {Mode::Uncached};
    return plan;
}

SessionBuilder twinSession(const Plan& plan, const QString& machine, const TwinSpeeds& speeds)
{
    SessionBuilder builder(plan, machine, true, speeds.hoursLater);
    SkewedNoise noise(hashed(speeds.seed + speeds.hoursLater, machine.toUtf8()));
    for (const RowSpec& row : plan.rows) {
        for (int round = 0; round < speeds.trials * plan.launches; ++round) {
            const int launch = round / speeds.trials + 1;
            for (const int tier : plan.tiersOf(row)) {
                for (const Mode mode : plan.modes) {
                    const double ttftMs = mode == Mode::Cached ? 40 : 1000 * tier / speeds.prefillTps;
                    const double ttftNoise = noise.next(speeds.noise);
                    TrialRecord trial = trialOf({row.key, tier, mode}, ttftMs * ttftNoise,
                                                speeds.decodeTps / noise.next(speeds.noise), plan.outputTokens);
                    trial.freshLoad = mode == Mode::ColdStart;
                    trial.laterLaunch = launch > 1 ? std::optional(launch) : std::nullopt;
                    if (speeds.alter)
                        speeds.alter(trial);
                    builder.addTrial(std::move(trial));
                }
            }
        }
    }
    return builder;
}

QByteArray editedBytes(const QByteArray& bytes, const std::function<void(RecordBody&)>& edit)
{
    QByteArray edited = sessionHeader();
    const auto read = SessionReader().feed(bytes, [&](Record record) {
        edit(record.body);
        edited += serializeRecord(std::move(record));
    });
    if (!read)
        throw std::invalid_argument("not a session");
    return edited;
}

Session sessionFromBytes(const QByteArray& bytes)
{
    Session session;
    if (!SessionReader().feed(bytes, [&](Record record) { session.apply(std::move(record)); }))
        throw std::invalid_argument("not a session");
    return session;
}

} // namespace twinbench::test
