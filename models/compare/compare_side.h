#pragma once

#include "models/common/result.h"
#include "models/session/session.h"

namespace twinbench {

/// One side of a comparison: a session, one row of it, or several sessions together. They need only outlive the call.
struct CompareSide {
    const Session* session = nullptr;
    QString name;
    /// Empty: all rows.
    QString row;

    /// Further sessions of this side. Their launches count like those of `session`.
    QList<const Session*> others;
    /// With `others`: the rows of all, each with its counterparts' launches.
    std::shared_ptr<const std::vector<RowResult>> joinedRows;

    /// In the plan's order.
    std::vector<const RowResult*> rows() const;
    const RowResult& result(const QString& rowKey) const;
    /// See `rowName`.
    QString nameOfRow(const QString& rowKey) const;
    Lap lapOf(const CellKey& cell, int launch) const;
};

/// A side for each session, named by machine; where machines repeat, by what tells the sessions apart.
QList<CompareSide> sidesOf(const QList<const Session*>& sessions);

/// One row as a side, named by `rowName`.
CompareSide rowSide(const Session& session, const QString& rowKey);

/// The two rows of a session whose plan asks which is faster.
QList<CompareSide> sidesOfQuestion(const Session& session);

/// The row's title, with its server where another row has the same title.
QString rowName(const Session& session, const QString& rowKey);

/// The key of the row that a typed key, name or unique part of a name stands for.
Result<QString> findRow(const Session& session, const QString& typed);

} // namespace twinbench
