#include "models/logs/views/log_report.h"

#include "models/common/text.h"
#include "models/display/table_formats.h"
#include "models/logs/views/log_notes.h"
#include "models/logs/views/log_overview.h"
#include "models/logs/views/log_tables.h"
#include "models/logs/views/log_words.h"

namespace twinbench {
namespace {

QString wrappedLogText(const QString& words, const QString& lead)
{
    constexpr int width = 100;
    QString lines;
    QString line = lead;
    for (const QString& word : oneLine(words, 2000).split(' ')) {
        if (line.size() > lead.size() && line.size() + word.size() > width)
            lines += std::exchange(line, QString(lead.size(), ' ')).chopped(1) + '\n';
        line += word + ' ';
    }
    return lines + line.chopped(1) + '\n';
}

QString troubleText(const LogReport& report)
{
    const Table table = logTroubleTable(report.log, report.summary);
    QString words =
        table.rows.empty() ? wrappedLogText(noTroubleText(report.log, report.summary), {}) : QString("Trouble\n");
    for (size_t row = 0; row < table.rows.size(); ++row) {
        const auto at = [&](const char* column) { return table.at(row, column).display(); };
        words += text("%1 × %2: %3\n", at("Trouble"), at("Count"), at("Cost")) +
                 wrappedLogText("In the log at " + at("Lines"), "    ") + wrappedLogText(at("Try"), "    ");
    }
    return words;
}

} // namespace

LogReport::LogReport(ServerLog read)
    : log(std::move(read)), axis(log), summary(summariseLog({log, axis})), notes(logNotes(log, axis, summary))
{
}

LogComparison compareLogs(const LogReport& before, const LogReport& after)
{
    LogComparison comparison = compareLogs(before.summary, after.summary, "against " + logTitle(before.log));
    if (before.log.kinds != after.log.kinds)
        comparison.cautions << "The logs come from different servers, which do not log the same trouble: a zero may "
                               "only mean that it is not logged.";
    comparison.cautions << before.log.damage;
    return comparison;
}

QStringList quotedLogErrors(const ServerLog& log)
{
    QStringList lines;
    for (const LogQuote& quote : log.quotes) {
        const quint32 line = log.incidents[quote.incident].firstLine;
        lines << text("Line %1: %2", oneLine(logLinesText(log, {{}, 0, line, line})), quote.words);
    }
    return lines;
}

QString logText(const LogReport& report, const std::optional<LogComparison>& comparison)
{
    Table figures = logFigureTable(report.log, report.summary);
    figures.title.clear();
    QStringList parts{oneLine(logTitle(report.log)) + '\n' + wrappedLogText(logAnswer(report.summary), {}) + '\n' +
                      toPlainText(figures).section('\n', 1)};
    if (!report.summary.byContext.empty())
        parts << toPlainText(logContextTable(report.summary));
    parts << troubleText(report);
    if (comparison) {
        Table sides = logSidesTable(*comparison);
        sides.title = oneLine(sides.title);
        parts << toPlainText(sides);
        if (!comparison->changes.empty())
            parts << toPlainText(logChangeTable(*comparison, LogHeadings::screen));
        for (const QString& caution : logCautions(*comparison))
            parts << wrappedLogText(caution, {});
    }
    QString notes = "Notes\n";
    for (const QString& note : report.notes)
        notes += wrappedLogText(note, "- ");
    if (!report.notes.isEmpty())
        parts << notes;
    return parts.join('\n');
}

} // namespace twinbench
