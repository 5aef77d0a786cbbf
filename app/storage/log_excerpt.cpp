#include "app/storage/log_excerpt.h"

#include "app/storage/log_file.h"
#include "models/common/text.h"
#include "models/logs/parse/log_lines.h"

#include <QDir>

namespace twinbench {
namespace {

constexpr qint64 linesAround = 3;
constexpr qint64 linesAtEachEnd = 200;
constexpr size_t longestShownLine = 1000;

/// The path itself, then what rotation makes of it: "server.log.1", "server-1.log", "server.log.2.gz".
QStringList rotationsOf(const QString& path)
{
    const QFileInfo info(path);
    QStringList paths{path};
    for (const QFileInfo& other : info.dir().entryInfoList(QDir::Files, QDir::Time)) {
        if (other.fileName().startsWith(info.completeBaseName()) && other != info)
            paths << other.filePath();
    }
    return paths;
}

bool isOfOtherTask(std::string_view line, Logged<int> task)
{
    return task && line.find("| task ") != std::string_view::npos &&
           line.find("| task " + std::to_string(*task) + ' ') == std::string_view::npos;
}

std::optional<LogExcerpt> excerptFrom(const QString& path, const LogSource& source, const LogLineRange& range,
                                      const std::atomic_bool& cancelled)
{
    const qint64 first = qint64{range.first} - source.linesBefore;
    const qint64 last = qint64{range.last} - source.linesBefore;
    LogExcerpt excerpt;
    quint32 number = 0;
    const LogLines::Reader keep = [&](std::string_view line) {
        if (++number < first - linesAround || number > last + linesAround)
            return;
        if (number <= std::max<qint64>(first, 1) + linesAtEachEnd || number >= last - linesAtEachEnd) {
            const std::string_view shown = line.substr(0, longestShownLine);
            excerpt.push_back({number, QString::fromUtf8(shown.data(), std::ssize(shown)),
                               number >= first && number <= last && !isOfOtherTask(shown, range.task)});
        } else if (excerpt.back().number != 0) {
            excerpt.push_back({0, "…"});
        }
    };
    LogFile file(path);
    if (!file.open())
        return std::nullopt;
    LogLines lines;
    for (bool isFirst = true; number < last + linesAround && !cancelled; isFirst = false) {
        const auto piece = file.read();
        if (!piece || (isFirst && !piece->startsWith(source.head)) || !lines.feed(*piece, keep))
            return std::nullopt;
        if (piece->empty()) {
            if (const std::string rest = lines.unfinished(); !rest.empty())
                keep(rest);
            break;
        }
    }
    return number >= last ? std::optional(excerpt) : std::nullopt;
}

} // namespace

Result<LogExcerpt> readLogExcerpt(const QString& path, const LogSource& source, const LogLineRange& range,
                                  const std::atomic_bool& cancelled)
{
    for (const QString& candidate : rotationsOf(path).mid(source.wasRotated ? 1 : 0)) {
        if (const auto excerpt =
                QFileInfo(candidate).isFile() ? excerptFrom(candidate, source, range, cancelled) : std::nullopt)
            return *excerpt;
    }
    return Error{text("%1 no longer holds these lines.", source.name),
                 "It was moved, emptied or rewritten after it was read."};
}

} // namespace twinbench
