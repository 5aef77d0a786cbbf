#pragma once

#include "models/session/session.h"

#include <QWidget>

namespace twinbench {

class ChartView;

/// A session's host readings over time, as charts that zoom together.
class HostPane : public QWidget {
    Q_OBJECT

public:
    /// With one chart, it is the CPU's, which also marks busy and hot moments.
    explicit HostPane(int chartCount);

    /// Costs nothing unless the readings have changed.
    void showSession(const Session& session);

private:
    QList<ChartView*> m_charts;
    std::optional<std::pair<qsizetype, QDateTime>> m_shown;
};

} // namespace twinbench
