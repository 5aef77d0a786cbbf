#pragma once

#include <QDateTime>
#include <QString>

namespace twinbench {

/// What the library knows of a session without holding its trials.
struct SessionEntry {
    QString path;
    QString name;
    QString machine;
    QDateTime startedAt;
    QString note;
    /// The rows' ids and labels, for searching.
    QString models;
    /// Its last run reached the end of the plan.
    bool finished = false;
    /// It came with the program, and cannot be changed.
    bool example = false;

    bool operator==(const SessionEntry&) const = default;
};

} // namespace twinbench
