#pragma once

#include <QString>

namespace twinbench {

// TWINBENCH_HOME moves all of these into one folder.

/// Where runs are saved unless another place is named.
QString libraryFolder();

/// An INI file for QSettings.
QString settingsFile();

/// Reference models and other things that can be made again.
QString cacheFolder();

/// Where the installer keeps servers that the system lacks. TWINBENCH_HOME does not move it.
QString toolsFolder();

/// A path in the library that no file has yet, made from a plan's name and the time.
QString newSessionPath(const QString& name);

/// The folder beside a session that holds the output of the servers that it launched, in one file for each row.
QString serverLogFolder(const QString& sessionPath);
QString serverLogPath(const QString& sessionPath, const QString& rowKey);

} // namespace twinbench
