#pragma once

#include <QFile>

namespace twinbench {

/// Takes the kernel's exclusive lock on an open file, which lasts until the file is closed or the process ends.
/// False if another has it. On a file system without locks it succeeds.
bool lockForWriting(const QFile& file);

/// Whether another, in this process or any other, has that lock.
bool isBeingWritten(const QFile& file);
bool isBeingWritten(const QString& path);

} // namespace twinbench
