#include "app/storage/log_file.h"

#include "app/storage/files.h"
#include "models/common/text.h"

#include <QFileInfo>

#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>

namespace twinbench {
namespace {

/// The parser goes over each piece several times, so a piece is small enough to stay in the CPU's cache.
constexpr qint64 logPieceBytes = 256 << 10;
constexpr qint64 logTailBytes = 256;

const char* otherArchiveKind(QByteArrayView head)
{
    for (const auto& [magic, kind] : {std::pair{"PK\x03\x04", "zip"},
                                      {"\xfd"
                                       "7zXZ",
                                       "xz"},
                                      {"\x28\xb5\x2f\xfd", "zstd"},
                                      {"BZh9", "bzip2"}}) {
        if (head.startsWith(magic))
            return kind;
    }
    return nullptr;
}

} // namespace

LogFile::LogFile(const QString& path) : m_path(path), m_file(path), m_raw(logPieceBytes, Qt::Uninitialized) {}

LogFile::~LogFile()
{
    if (m_gzip)
        inflateEnd(m_gzip.get());
}

Result<> LogFile::open()
{
    if (m_path != "-")
        return openToRead(m_file);
    if (!m_file.open(STDIN_FILENO, QIODevice::ReadOnly))
        return Error{"Cannot read standard input.", "Name a file."};
    return {};
}

QString LogFile::name() const
{
    return m_path == "-" ? "standard input" : QFileInfo(m_path).fileName();
}

QString LogFile::damage() const
{
    if (!m_isCorrupt && !m_isInsideGzip)
        return {};
    return text("%1 is a gzip file that %2. The figures are of what could be unpacked.", name(),
                m_isCorrupt ? "is corrupt" : "ends early");
}

Result<QByteArrayView> LogFile::readRaw()
{
    qint64 filled = 0;
    // The first 8 bytes tell a gzip from plain text, and one read of a pipe may give fewer.
    for (qint64 got = 1; got != 0 && filled < (m_position == 0 ? 8 : 1);) {
        char* const room = m_raw.data() + filled;
        // QFile would wait until a pipe has filled the piece, but only it can read the example inside the program.
        got = m_file.handle() < 0 ? m_file.read(room, logPieceBytes - filled)
                                  : ::read(m_file.handle(), room, logPieceBytes - filled);
        if (got < 0 && errno != EINTR)
            return Error{text("Cannot read %1: %2.", name(), qt_error_string(errno)), "Check the disk, and try again."};
        filled += std::max<qint64>(got, 0);
    }
    const QByteArrayView piece(m_raw.constData(), filled);
    m_position += filled;
    m_tail = m_tail.append(piece.last(std::min(filled, logTailBytes))).right(logTailBytes);
    return piece;
}

Result<QByteArrayView> LogFile::read()
{
    if (m_gzip)
        return unpack();
    const bool isFirst = m_position == 0;
    const auto piece = readRaw();
    if (!piece || !isFirst)
        return piece;
    if (const char* kind = otherArchiveKind(*piece))
        return Error{text("%1 is packed with %2.", name(), kind), "Unpack it first: Twinbench unpacks only gzip."};
    if (!piece->startsWith("\x1f\x8b"))
        return piece;
    m_gzip = std::make_unique<z_stream>();
    m_isCorrupt = inflateInit2(m_gzip.get(), 16 + MAX_WBITS) != Z_OK;
    m_gzip->next_in = reinterpret_cast<Bytef*>(m_raw.data());
    m_gzip->avail_in = static_cast<uInt>(piece->size());
    m_unpacked.resize(logPieceBytes);
    return unpack();
}

Result<QByteArrayView> LogFile::unpack()
{
    z_stream& gzip = *m_gzip;
    gzip.next_out = reinterpret_cast<Bytef*>(m_unpacked.data());
    gzip.avail_out = logPieceBytes;
    while (!m_isCorrupt && gzip.avail_out == logPieceBytes) {
        const int state = inflate(&gzip, Z_NO_FLUSH);
        if (state == Z_BUF_ERROR) {
            const auto piece = readRaw();
            if (!piece || piece->empty())
                return piece;
            gzip.next_in = reinterpret_cast<Bytef*>(m_raw.data());
            gzip.avail_in = static_cast<uInt>(piece->size());
            continue;
        }
        m_isInsideGzip = state != Z_STREAM_END;
        // Files joined with cat hold several streams.
        m_isCorrupt = (state == Z_STREAM_END ? inflateReset(&gzip) : state) != Z_OK;
    }
    return QByteArrayView(m_unpacked.constData(), logPieceBytes - gzip.avail_out);
}

bool LogFile::wasReplaced() const
{
    struct stat opened {};
    struct stat named {};
    return fstat(m_file.handle(), &opened) == 0 && stat(QFile::encodeName(m_path).constData(), &named) == 0 &&
           (opened.st_ino != named.st_ino || opened.st_dev != named.st_dev);
}

bool LogFile::wasTruncated() const
{
    QByteArray now(m_tail.size(), Qt::Uninitialized);
    const qint64 got = pread(m_file.handle(), now.data(), now.size(), m_position - m_tail.size());
    return got >= 0 && now.first(got) != m_tail;
}

} // namespace twinbench
