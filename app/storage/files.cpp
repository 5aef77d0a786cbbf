#include "app/storage/files.h"

#include "models/common/decoding.h"
#include "models/common/text.h"
#include "models/plan/plan_json.h"

#include <QFileInfo>
#include <QSaveFile>

namespace twinbench {

Result<> openToRead(QFile& file)
{
    const QFileInfo info(file.fileName());
    if (!info.exists())
        return Error{text("There is no file %1.", file.fileName()), "Check the path."};
    if (info.isDir())
        return Error{text("%1 is a folder.", file.fileName()), "Name a file."};
    if (!file.open(QIODevice::ReadOnly))
        return Error{text("Cannot read %1: %2.", file.fileName(), file.errorString()), "Check its permissions."};
    return {};
}

Result<QByteArray> readPiece(QFile& file, qint64 mostBytes)
{
    QByteArray piece = file.read(mostBytes);
    if (file.error() == QFile::NoError)
        return piece;
    return Error{text("Cannot read %1: %2.", file.fileName(), file.errorString()),
                 "Check the disk or the network volume that it is on, and try again."};
}

Result<QByteArray> readFile(const QString& path, qint64 limit)
{
    QFile file(path);
    if (const auto opened = openToRead(file); !opened)
        return opened.error();
    // A pipe or device has no size to ask for.
    QByteArray bytes;
    while (file.size() <= limit && bytes.size() <= limit) {
        const auto piece = readPiece(file, 1 << 20);
        if (!piece)
            return piece.error();
        if (piece->isEmpty())
            return bytes;
        bytes += *piece;
    }
    return Error{text("%1 is larger than the limit of %2 MiB.", path, limit >> 20), "Check that it is the right file."};
}

bool commitWhole(QSaveFile& file)
{
    return file.flush() && file.commit();
}

Result<> writeFile(const QString& path, const QByteArray& bytes)
{
    QSaveFile file(path);
    if (file.open(QIODevice::WriteOnly) && file.write(bytes) == bytes.size() && commitWhole(file))
        return {};
    return Error{text("Cannot write %1: %2.", path, file.errorString()),
                 "Choose a folder that exists, can be written to and has room."};
}

Result<Plan> loadPlan(const QString& path, const std::function<void(const QString&)>& warn,
                      const PlanDefaults& defaults)
{
    const auto bytes = readFile(path, limits::maxPlanBytes);
    if (!bytes)
        return bytes.error();
    const QFileInfo info(path);
    auto plan = parsePlan(*bytes, info.absolutePath(), defaults);
    if (!plan)
        return aboutFile(path, plan.error());
    if (const QString warning = decodeText(*bytes).warning; warn && !warning.isEmpty())
        warn(text("%1: %2", path, warning));
    if (plan->name.isEmpty())
        plan->name = info.completeBaseName();
    return plan;
}

Error aboutFile(const QString& path, const Error& error)
{
    return {text("%1: %2", path, error.cause), error.remedy};
}

} // namespace twinbench
