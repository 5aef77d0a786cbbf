#pragma once

#include "models/common/result.h"
#include "models/plan/plan_json.h"

#include <QFile>

#include <functional>

class QSaveFile;

namespace twinbench {

/// Opens a file for reading, or says why it cannot be.
Result<> openToRead(QFile& file);

/// The next bytes; empty only at the end of the file. QFile::read alone also gives nothing when the disk fails.
Result<QByteArray> readPiece(QFile& file, qint64 mostBytes);

/// The whole file, or a refusal if it is larger than `limit` bytes.
Result<QByteArray> readFile(const QString& path, qint64 limit);

/// All or nothing: on failure, a file that was there stays as it was.
Result<> writeFile(const QString& path, const QByteArray& bytes);

/// `warn` is told if the plan was read although some of its bytes did not decode.
Result<Plan> loadPlan(const QString& path, const std::function<void(const QString&)>& warn = {},
                      const PlanDefaults& defaults = {});

/// The error with the file's path in front of its cause.
Error aboutFile(const QString& path, const Error& error);

/// Use it in place of `commit()`, which in Qt 6.4 reports success although the last buffered bytes found no room.
bool commitWhole(QSaveFile& file);

} // namespace twinbench
