#pragma once

#include <QDateTime>
#include <QString>

namespace twinbench {

/// What the library knows of a session without holding its trials.
struct SessionEntry {
    QString path;
    QString name;
    /// As recorded, which is what sessions are matched by. Show `machineName`.
    QString machine;
    QDateTime startedAt;
    QString note;
    /// The rows' ids and labels, and any new names, for searching.
    QString models;
    /// Its last run reached the end of the plan.
    bool finished = false;
    /// It came with the program, and cannot be changed.
    bool example = false;
    /// It holds a hardware check, and so can be another machine's twin.
    bool hasCheck = false;
    /// Some Twinbench is writing it, such as a run on the command line.
    bool beingWritten = false;
    /// Empty unless the analyst has renamed the machine.
    QString givenMachine;

    QString machineName() const { return givenMachine.isEmpty() ? machine : givenMachine; }

    bool operator==(const SessionEntry&) const = default;
};

} // namespace twinbench
