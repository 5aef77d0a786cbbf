#include "app/storage/log_tail.h"

#include <QFile>
#include <QFileInfo>

#include <algorithm>

namespace twinbench {

LogTail::LogTail(QString path) : m_path(std::move(path)), m_offset(QFileInfo(m_path).size()) {}

QString LogTail::take()
{
    constexpr qint64 most = 1 << 20;
    QFile file(m_path);
    if (m_path.isEmpty() || !file.open(QIODevice::ReadOnly))
        return {};
    const bool rotated = file.size() < m_offset;
    m_offset = std::max(rotated ? 0 : m_offset, file.size() - most);
    file.seek(m_offset);
    QByteArray lines = file.read(most);
    lines.truncate(lines.lastIndexOf('\n') + 1);
    m_offset += lines.size();
    return QString::fromUtf8(lines);
}

} // namespace twinbench
