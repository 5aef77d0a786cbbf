#include "app/storage/import_file.h"

#include "app/platform/paths.h"
#include "app/storage/files.h"
#include "app/storage/session_file.h"
#include "models/common/text.h"
#include "models/records/record_json.h"

#include <QDir>

namespace twinbench {

Result<> saveImport(std::vector<RecordBody> records, const QString& path)
{
    if (isBeingWritten(path))
        return Error{text("Another Twinbench is writing %1.", path), "Choose another name."};
    if (QFileInfo(path).absolutePath() == libraryFolder())
        QDir().mkpath(libraryFolder());
    QByteArray bytes = sessionHeader();
    qint64 number = 0;
    for (RecordBody& body : records)
        bytes += serializeRecord({++number, std::move(body)});
    return writeFile(path, bytes);
}

} // namespace twinbench
