#pragma once

#include <QString>

namespace twinbench {

/// Reads what is added to a log file.
class LogTail {
public:
    /// Starts at the file's present end.
    explicit LogTail(QString path);

    /// The whole lines added since the last call, at most the last mebibyte of them.
    QString take();

private:
    QString m_path;
    qint64 m_offset;
};

} // namespace twinbench
