#include "app/storage/log_reader.h"

#include "app/storage/files.h"

#include <QFileInfo>
#include <QRegularExpression>
#include <QSet>

#include <algorithm>

namespace twinbench {

namespace {

/// "server.log.2.gz" is "server.log" after two rotations.
std::pair<QString, int> stemAndAge(const QString& path)
{
    static const QRegularExpression rotated(R"(^(.*?)(?:\.(\d{1,3}))?(?:\.gz)?$)");
    const auto parts = rotated.match(path);
    return {parts.captured(1), parts.captured(2).toInt()};
}

/// Keeps the order given, but puts the rotations of a file together, the oldest first.
QStringList inOrderOfWriting(QStringList paths)
{
    QStringList stems;
    for (const QString& path : std::as_const(paths))
        stems << stemAndAge(path).first;
    const auto rank = [&](const QString& path) {
        const auto [stem, age] = stemAndAge(path);
        return std::pair(stems.indexOf(stem), -age);
    };
    std::stable_sort(paths.begin(), paths.end(), [&](const QString& a, const QString& b) { return rank(a) < rank(b); });
    return paths;
}

bool continuesRotation(const QString& earlier, const QString& later)
{
    const auto [stem, age] = stemAndAge(later);
    return stemAndAge(earlier) == std::pair(stem, age + 1);
}

std::optional<ServerLog> logAtStartOf(const QString& path)
{
    LogFile file(path);
    if (!QFileInfo(path).isFile() || !file.open())
        return std::nullopt;
    LogParser parser;
    parser.beginSource(file.name());
    const auto piece = file.read();
    return piece && parser.feed(*piece) && parser.checkKind() ? std::optional(parser.takeLog()) : std::nullopt;
}

} // namespace

LogReader::LogReader(const QStringList& paths)
{
    // A file that is named twice is read once, or each of its requests would count twice.
    QSet<QString> seen;
    for (const QString& path : inOrderOfWriting(paths)) {
        const QFileInfo info(path);
        const QString identity = info.canonicalFilePath().isEmpty() ? path : info.canonicalFilePath();
        if (seen.contains(identity))
            continue;
        seen << identity;
        m_waiting << path;
        m_allBytes += info.size();
    }
}

Result<> LogReader::begin(const QString& path, bool continues)
{
    auto next = std::make_unique<LogFile>(path);
    if (const auto opened = next->open(); !opened)
        return opened;
    endFile();
    m_file = std::move(next);
    m_sourcePaths << path;
    m_parser.beginSource(m_file->name(), continues);
    return {};
}

void LogReader::endFile()
{
    if (!m_file)
        return;
    m_parser.endSource();
    if (const QString damage = m_file->damage(); !damage.isEmpty())
        m_parser.log().damage << damage;
    m_endedBytes += m_file->position();
    m_file.reset();
}

Result<> LogReader::drain(const LogProgress& progress)
{
    while (true) {
        const auto piece = m_file->read();
        if (!piece)
            return piece.error();
        if (piece->empty())
            return {};
        if (const auto fed = m_parser.feed(*piece); !fed)
            return aboutFile(m_file->name(), fed.error());
        if (progress && !progress(m_endedBytes + m_file->position(), m_allBytes))
            return Error{"Reading was cancelled."};
    }
}

Result<bool> LogReader::follow(const LogProgress& progress)
{
    const auto readSoFar = [&] { return std::pair(m_sourcePaths.size(), m_file ? m_file->position() : 0); };
    const auto before = readSoFar();
    const auto readAnew = [&](const QString& path, bool continues) {
        const auto begun = begin(path, continues);
        return begun ? drain(progress) : begun;
    };
    Result<> outcome;
    if (m_file) {
        // Checked before reading: if the log has been rotated, this read gets the old file's last lines.
        const bool isReplaced = m_file->wasReplaced();
        const bool isTruncated = m_file->wasTruncated();
        if (!isTruncated)
            outcome = drain(progress);
        // After a rotation, a server keeps writing to the renamed file until it opens the new one.
        if (outcome && (isTruncated || (isReplaced && QFileInfo(m_sourcePaths.last()).size() > 0)))
            outcome = readAnew(QString(m_sourcePaths.last()), true);
    }
    while (outcome && !m_waiting.isEmpty()) {
        const QString path = m_waiting.takeFirst();
        outcome = readAnew(path, m_file && continuesRotation(m_sourcePaths.last(), path));
    }
    if (!outcome)
        return outcome.error();
    return readSoFar() != before;
}

Result<ServerLog> LogReader::snapshot()
{
    if (const auto known = m_parser.checkKind(); !known)
        return known.error();
    return m_parser.copyLog();
}

Result<ServerLog> LogReader::readAll(const LogProgress& progress)
{
    if (const auto followed = follow(progress); !followed)
        return followed.error();
    endFile();
    if (const auto known = m_parser.checkKind(); !known) {
        const QStringList& damage = m_parser.log().damage;
        return damage.isEmpty() ? known.error()
                                : Error{damage.first().section(". ", 0, -2) + '.', "Copy or pack it again."};
    }
    return m_parser.takeLog();
}

bool looksLikeServerLog(const QString& path)
{
    return logAtStartOf(path).has_value();
}

bool logsRequests(const QString& path)
{
    const auto log = logAtStartOf(path);
    return log && (!log->requests.empty() || !log->accesses.empty());
}

} // namespace twinbench
