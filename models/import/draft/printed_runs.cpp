#include "models/import/draft/printed_runs.h"

#include "models/common/text.h"
#include "models/import/draft/table_caption.h"

#include <QRegularExpression>

#include <utility>

namespace twinbench {
namespace {

/// Follows the text between the runs. A model's reply has headings of its own, so a line counts as the author's only
/// if it stands right above a run or its command, or outside the code fence that holds the run.
class RunSurroundings {
public:
    explicit RunSurroundings(const PrintedRuns& format)
        : m_format(format), m_command(format.command),
          m_option(QString(R"( --(%1)[ =]+["']?([^\s"']+))").arg(QString(format.options)))
    {
    }

    void read(const QString& line)
    {
        if (line.isEmpty())
            return;
        if (line.startsWith("```")) {
            m_isFenced = !m_isFenced;
        } else if (m_commandLine.endsWith('\\')) {
            m_commandLine = m_commandLine.chopped(1).left(10'000) + ' ' + line;
        } else if (m_format.command && line.contains(m_command)) {
            m_commandLine = line;
            m_isInReply = true;
        } else if (line == "==========") {
            m_isInReply = true;
        } else if (!m_isInReply) {
            m_above = looksLikeHeading(line) ? m_above + line + '\n' : QString();
            if (!m_isFenced)
                m_unfenced += line + '\n';
        }
    }

    /// Starts a table, unless nothing has come between this run and the last that could set it apart.
    void startRun(ToolOutput& output)
    {
        const QString before = m_isFenced ? m_unfenced + m_above : m_above;
        if (!m_commandLine.isEmpty() || !before.isEmpty() || !m_hasTable) {
            if (!m_commandLine.isEmpty() || !m_above.isEmpty())
                readCommand();
            TableMeaning meaning = m_format.meaning;
            meaning.poolsRepeats = !given.value("model").isEmpty();
            output.startTable(meaning, before);
        }
        m_hasTable = true;
        m_isInReply = false;
        m_commandLine = m_above = m_unfenced = QString();
    }

    /// The model and the settings of the last command.
    TextMap given;

private:
    void readCommand()
    {
        given = {{"model", m_command.match(m_commandLine).captured(1)}};
        for (const auto& match : m_option.globalMatch(m_format.options ? m_commandLine : QString()))
            given[columnKey(match.captured(1))] = match.captured(2).section('/', -1);
    }

    const PrintedRuns& m_format;
    QRegularExpression m_command;
    QRegularExpression m_option;
    QString m_commandLine;
    QString m_above;
    QString m_unfenced;
    bool m_isFenced = false;
    bool m_isInReply = false;
    bool m_hasTable = false;
};

struct PrintedRun {
    int line = 0;
    int lastGroup = 0;
    TextMap cells;
};

/// 0 for a line that holds no figure of use.
int firstGroupOf(const QRegularExpressionMatch& match)
{
    for (int group = 1; group <= match.lastCapturedIndex(); ++group) {
        if (match.capturedLength(group) > 0)
            return group;
    }
    return 0;
}

} // namespace

void readPrintedRuns(const PrintedRuns& format, ToolOutput& output, ImportDraft& draft)
{
    const QRegularExpression figures(QString(format.figures).replace('#', R"(\d[\d.,]{0,20})"),
                                     QRegularExpression::CaseInsensitiveOption);
    const QStringList roles = figures.namedCaptureGroups();
    RunSurroundings surroundings(format);
    PrintedRun run;
    int unnamedRuns = 0;
    const auto finishRun = [&] {
        if (run.lastGroup > 0)
            output.addRow(run.line, run.cells);
        unnamedRuns += run.lastGroup > 0 && run.cells.value("model").isEmpty() ? 1 : 0;
        run = {};
    };
    int line = 1;
    qsizetype end = 0;
    for (const auto& match : figures.globalMatch(output.content())) {
        const QStringList between = output.content().sliced(end, match.capturedStart() - end).split('\n');
        line += static_cast<int>(between.size()) - 1;
        // The first piece is the rest of the last match's line.
        for (qsizetype index = end > 0 ? 1 : 0; index < between.size(); ++index) {
            const QString words = between[index].left(2000).trimmed();
            if (!words.isEmpty() && index < between.size() - 1)
                finishRun();
            if (run.line == 0)
                surroundings.read(words);
        }
        if (const int group = firstGroupOf(match); group > 0) {
            if (group <= run.lastGroup)
                finishRun();
            if (run.line == 0) {
                surroundings.startRun(output);
                run = {line, 0, surroundings.given};
            }
            for (run.lastGroup = group - 1; run.lastGroup < match.lastCapturedIndex(); ++run.lastGroup)
                run.cells[roles[run.lastGroup + 1]] = match.captured(run.lastGroup + 1);
        }
        const int firstLine = std::exchange(line, line + static_cast<int>(match.capturedView().count('\n')));
        output.take(firstLine, line);
        end = match.capturedEnd();
    }
    finishRun();
    if (unnamedRuns > 1)
        draft.guess("runs", "No command names the model of each run. Runs under one heading, or under none, are taken "
                            "to be of one model and machine.");
}

} // namespace twinbench
