#include "app/platform/page_cache.h"

#include "app/platform/platform.h"

#include <QFile>

#include <unistd.h>

#include <algorithm>
#include <vector>

namespace twinbench {
namespace {

uchar* mapWhole(QFile& file)
{
    return file.open(QIODevice::ReadOnly) && file.size() > 0 ? file.map(0, file.size()) : nullptr;
}

} // namespace

std::optional<double> pageCacheShare(const QStringList& paths)
{
    const qint64 pageSize = ::sysconf(_SC_PAGESIZE);
    qint64 resident = 0;
    qint64 total = 0;
    for (const QString& path : paths) {
        QFile file(path);
        uchar* mapping = mapWhole(file);
        std::vector<char> pages((file.size() + pageSize - 1) / pageSize);
        if (!mapping || !platform::readResidency(file.handle(), mapping, file.size(), pages.data()))
            return std::nullopt;
        resident += std::count_if(pages.begin(), pages.end(), [](char page) { return (page & 1) != 0; });
        total += std::ssize(pages);
    }
    return total > 0 ? std::optional(static_cast<double>(resident) / static_cast<double>(total)) : std::nullopt;
}

void evictFromPageCache(const QStringList& paths)
{
    for (const QString& path : paths) {
        QFile file(path);
        if (uchar* mapping = mapWhole(file))
            platform::dropFromPageCache(file.handle(), mapping, file.size());
    }
}

} // namespace twinbench
