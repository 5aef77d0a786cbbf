#pragma once

#include "models/common/result.h"

#include <QFile>

#include <memory>

struct z_stream_s;

namespace twinbench {

/// A log file, a gzip of one, or standard input, read in pieces.
class LogFile {
public:
    /// "-" is standard input.
    explicit LogFile(const QString& path);
    ~LogFile();

    Result<> open();

    /// The next piece, unpacked, and valid until the next call. Empty at the end; a later call gives what was added.
    Result<QByteArrayView> read();

    QString name() const;
    /// How many bytes have been read from the file, before unpacking.
    qint64 position() const { return m_position; }
    /// A sentence, if a gzip ended early or is corrupt. What came before it has been read.
    QString damage() const;

    /// Its path now names another file.
    bool wasReplaced() const;
    /// It was emptied, and perhaps written again.
    bool wasTruncated() const;

private:
    Result<QByteArrayView> readRaw();
    Result<QByteArrayView> unpack();

    QString m_path;
    QFile m_file;
    QByteArray m_raw;
    QByteArray m_unpacked;
    /// The last bytes read, which change if the file is written anew.
    QByteArray m_tail;
    qint64 m_position = 0;
    std::unique_ptr<z_stream_s> m_gzip;
    bool m_isInsideGzip = false;
    bool m_isCorrupt = false;
};

} // namespace twinbench
