#include "app/storage/import_file.h"

#include "app/storage/session_file.h"

namespace twinbench {

Result<> saveImport(std::vector<RecordBody> records, const QString& path)
{
    const auto file = SessionFile::create(path, true);
    if (!file)
        return file.error();
    if (const auto appended = (*file)->append(std::move(records)); !appended) {
        (*file)->discard();
        return appended.error();
    }
    return (*file)->commit();
}

} // namespace twinbench
