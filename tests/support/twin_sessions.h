#pragma once

#include "models/common/random.h"
#include "tests/support/session_builder.h"

#include <functional>

namespace twinbench::test {

/// Seeded noise for timings. Like real timings, it has a long tail on the slow side.
class SkewedNoise {
public:
    explicit SkewedNoise(quint64 seed) : m_random(seed) {}

    /// A factor to multiply a time by. Its logarithm has mean 0, standard deviation `size` and skewness 1.
    double next(double size);

private:
    Random m_random;
};

/// How a simulated machine performs.
struct TwinSpeeds {
    double prefillTps = 377;
    double decodeTps = 30;
    double noise = 0.005;
    int trials = 3;
    quint64 seed = 1;
    /// Alters a trial before it is recorded.
    std::function<void(TrialRecord&)> alter;
    /// Gives the session a start and a seed of its own, this many hours after the others.
    int hoursLater = 0;
};

/// A plan of `uncached` cells alone.
Plan uncachedPlanOf(const QStringList& models, const QList<int>& contexts);

/// A session in which every launch of every cell of the plan was measured.
SessionBuilder twinSession(const Plan& plan, const QString& machine, const TwinSpeeds& speeds = {});

/// The session as a file, with `edit` applied to each of its records.
QByteArray editedBytes(const QByteArray& bytes, const std::function<void(RecordBody&)>& edit);

Session sessionFromBytes(const QByteArray& bytes);

} // namespace twinbench::test
