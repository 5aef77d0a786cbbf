#pragma once

#include "models/common/result.h"
#include "models/session/session.h"

namespace twinbench {

/// One side of a comparison: a session, or one row of it. The session need only outlive the call.
struct CompareSide {
    const Session* session = nullptr;
    QString name;
    /// Empty: all rows.
    QString row;

    /// In the plan's order.
    std::vector<const RowResult*> rows() const;
};

/// A side for each session, named by machine; where machines repeat, by what tells the sessions apart.
QList<CompareSide> sidesOf(const QList<const Session*>& sessions);

/// One row as a side, named by `rowName`.
CompareSide rowSide(const Session& session, const QString& rowKey);

/// The row's title, with its server where another row has the same title.
QString rowName(const Session& session, const QString& rowKey);

/// The key of the row that a typed key, name or unique part of a name stands for.
Result<QString> findRow(const Session& session, const QString& typed);

} // namespace twinbench
