#pragma once

#include <QStringList>

#include <memory>
#include <optional>

/// What differs between Linux and macOS, apart from the readings of app/host. Each system has one file that defines it.
namespace twinbench::platform {

QString chipName();
/// The operating system's name and version, with the build number where there is one.
QString systemName();
std::optional<qint64> availableMemoryBytes();
/// The memory in use by a process and those that it started.
std::optional<qint64> memoryOfProcessTree(qint64 processId);
/// A monotonic clock that stands still while the machine sleeps, for deadlines.
qint64 awakeUs();
/// The host's name as its owner set it, where the network can give it another. Else empty.
QString steadyHostName();
/// The folder under which a Mac's own tools are: empty on a Mac. Elsewhere there is none, unless TWINBENCH_MAC_ROOT
/// names one with scripted tools, which is how the tests play a Mac.
std::optional<QString> macRoot();
/// Like fsync(2), but the data also leaves the drive's own cache.
int syncFile(int descriptor);
/// A running total of the time that the machine has spent asleep.
qint64 asleepMs();
/// A command that keeps the machine awake while it runs; the program to run under it is appended. Empty if there is
/// none.
QStringList keepAwakeCommand();
/// While the result lives, the system does not slow the program for being out of sight (App Nap).
std::shared_ptr<void> holdFullSpeed();
/// Where the system offers it, raises the calling thread's priority, so that its time stamps are taken promptly.
void favourCurrentThread();
/// Where the system offers it, ends the calling process when its parent dies.
void dieWithParent();
/// Asks the system to drop a mapped file from the page cache. Only a residency check shows whether it did.
void dropFromPageCache(int descriptor, void* mapping, size_t size);
/// Fills in one byte a page, whose lowest bit is set if the page is in memory. False if the answer is not reliable,
/// as on Linux for another user's file.
bool readResidency(int descriptor, void* mapping, size_t size, char* pages);

} // namespace twinbench::platform
