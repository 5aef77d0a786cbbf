#pragma once

#include <QStringList>

#include <memory>
#include <optional>

/// All that differs between systems. Each has one thin file that defines these.
namespace twinbench::platform {

QString chipName();
/// With its build, where the system has one.
QString systemName();
std::optional<qint64> availableMemoryBytes();
/// The memory in use by a process and those that it started.
std::optional<qint64> memoryOfProcessTree(qint64 processId);
qint64 asleepMs();
/// A command that keeps the machine awake while it runs; the program to run under it is appended.
QStringList keepAwakeCommand();
/// While the result lives, the system does not slow the program for being out of sight (App Nap).
std::shared_ptr<void> holdFullSpeed();
void favourCurrentThread();
/// Where the system offers it, ends the calling process when its parent dies.
void dieWithParent();
/// Asks the system to drop a mapped file from the page cache. Only a residency check shows whether it did.
void dropFromPageCache(int descriptor, void* mapping, size_t size);
/// One byte a page, whose lowest bit is set if the page is in memory. False if the system would not tell the truth.
bool readResidency(int descriptor, void* mapping, size_t size, char* pages);

} // namespace twinbench::platform
