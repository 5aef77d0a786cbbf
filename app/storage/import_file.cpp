#include "app/storage/import_file.h"

#include "app/storage/session_file.h"
#include "models/records/record_json.h"

#include <QByteArrayList>
#include <future>

namespace twinbench {
namespace {

/// Making the lines is most of the time of a large import, so threads share it. The first record is the plan, which is
/// a share by itself.
QByteArray linesOfImport(std::vector<RecordBody>& records)
{
    const auto linesOf = [&](size_t first, size_t end) {
        QByteArray lines;
        for (size_t index = first; index < std::min(end, records.size()); ++index)
            lines += serializeRecord({static_cast<qint64>(index) + 1, std::move(records[index])});
        return lines;
    };
    const size_t middle = 1 + records.size() / 2;
    auto plan = std::async(std::launch::async, linesOf, 0, 1);
    auto firstHalf = std::async(std::launch::async, linesOf, 1, middle);
    const QByteArray secondHalf = linesOf(middle, records.size());
    return QByteArrayList{plan.get(), firstHalf.get(), secondHalf}.join();
}

} // namespace

Result<> saveImport(std::vector<RecordBody> records, const QString& path)
{
    const auto file = SessionFile::create(path, true);
    if (!file)
        return file.error();
    if (const auto appended = (*file)->fillWith(linesOfImport(records)); !appended) {
        (*file)->discard();
        return appended.error();
    }
    return (*file)->commit();
}

} // namespace twinbench
