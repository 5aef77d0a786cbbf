#include "app/runner/sweep_watch.h"

namespace twinbench {

Task<> SweepWatch::beforeSweep()
{
    return m_sweep.waitWhilePaused();
}

Task<> SweepWatch::betweenRows()
{
    return m_sweep.waitWhilePaused();
}

Task<> SweepWatch::afterServerDeath()
{
    return m_sweep.waitWhilePaused();
}

Task<> SweepWatch::afterWarmUp(QString)
{
    return m_sweep.waitWhilePaused();
}

void SweepWatch::serverChanged(std::optional<qint64>) {}

} // namespace twinbench
