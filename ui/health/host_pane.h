#pragma once

#include "models/session/session.h"

#include <QWidget>

namespace twinbench {

class ChartView;

/// A session's host readings over time, as charts that zoom together.
class HostPane : public QWidget {
    Q_OBJECT

public:
    /// If `chartCount` is 1, it shows the CPU's chart, which also marks when the machine was busy or hot.
    explicit HostPane(int chartCount);

    /// Redraws only if the readings have changed, so it may be called often.
    void showSession(const Session& session);

private:
    QList<ChartView*> m_charts;
    std::optional<std::pair<qsizetype, QDateTime>> m_shown;
};

} // namespace twinbench
