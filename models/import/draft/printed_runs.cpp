#include "models/import/draft/printed_runs.h"

#include "models/common/text.h"
#include "models/import/draft/table_caption.h"

#include <QRegularExpression>
#include <QSet>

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
            m_changes.clear();
            m_isInReply = true;
        } else if (m_format.hasChat && line.startsWith(u">>>")) {
            readChatLine(line.sliced(3).trimmed());
        } else if (line == "==========") {
            m_isInReply = true;
        } else if (!m_isInReply) {
            readAuthorsLine(line);
        }
    }

    /// Starts a table, unless nothing has come between this run and the last that could set it apart.
    void startRun(int line, ToolOutput& output, ImportDraft& draft)
    {
        const QString before = (m_isFenced ? m_unfenced : m_names) + m_above;
        const bool startsTable = !m_commandLine.isEmpty() || !m_lastWords.isEmpty() || !m_hasTable;
        if (startsTable)
            readCommand();
        given.insert(std::exchange(m_changes, {}));
        const QString model = given.value("model");
        if (m_hasTable && !m_lastWords.isEmpty() && m_above.isEmpty() && m_names.isEmpty() &&
            (model.isEmpty() || m_models.contains(model)))
            setApart(line, draft);
        if (startsTable) {
            TableMeaning meaning = m_format.meaning;
            meaning.poolsRepeats = !model.isEmpty();
            output.startTable(meaning, before);
        }
        m_models << model;
        isLaterTurn = !startsTable && m_hasTurn && m_hasHistory;
        m_hasTable = m_hasHistory = true;
        m_isInReply = m_hasTurn = false;
        m_commandLine = m_above = m_unfenced = m_names = m_lastWords = QString();
    }

    /// The run continues a chat, so the start of its prompt was in the cache.
    bool isLaterTurn = false;
    /// The model and the settings of the last command.
    TextMap given;

private:
    void readAuthorsLine(const QString& line)
    {
        static const QRegularExpression words(R"(^(?!</?\w+>$).*[\pL\d])");
        if (!m_isFenced)
            m_unfenced += line + '\n';
        if (!line.contains(words))
            return;
        m_lastWords = line;
        m_above = looksLikeHeading(line) ? m_above + line + '\n' : QString();
        const QString title = line.section(' ', 1);
        if (line.startsWith('#') && (looksLikeModel(title) || looksLikeMachine(title)))
            m_names += line + '\n';
    }

    void readChatLine(const QString& typed)
    {
        if (typed.startsWith(u"/load "))
            m_changes["model"] = typed.section(' ', 1).trimmed();
        else if (typed.startsWith(u"/set ") && typed != "/set verbose")
            m_changes["set"] =
                (m_changes.value("set", given.value("set")) + ' ' + typed.section(' ', 1)).trimmed().right(200);
        if (typed.startsWith(u"/load ") || typed == "/clear")
            m_hasHistory = false;
        // What follows the chat's end, or its empty prompt, is the author's again.
        m_isInReply = !typed.isEmpty() && typed != "/bye" && !typed.startsWith(u"Send a message");
        m_hasTurn = m_hasTurn || m_isInReply;
    }

    /// A few words can name a setup. A sentence may be the end of a reply, and is no label.
    void setApart(int line, ImportDraft& draft)
    {
        const bool isLabel = m_lastWords.size() <= 50 && !QStringView(u".?!").contains(m_lastWords.back());
        given["setup"] = isLabel ? m_lastWords : text("from line %1", line);
        draft.guess("words between runs",
                    text("The words above line %1 may name another model, machine or setting, so runs after such "
                         "words get a setup of their own. To name them, put a line such as “Model: NAME” or “Machine: "
                         "NAME” right above each.",
                         line));
    }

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
    /// Marked headings that name a model or a machine. They count though other words follow them.
    QString m_names;
    /// The author's last line since the run before.
    QString m_lastWords;
    /// What the chat's commands have changed since then.
    TextMap m_changes;
    QSet<QString> m_models;
    bool m_hasTurn = false;
    bool m_hasHistory = false;
    bool m_isFenced = false;
    bool m_isInReply = false;
    bool m_hasTable = false;
};

struct PrintedRun {
    int line = 0;
    int lastGroup = 0;
    TextMap cells;
    bool isLaterTurn = false;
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
        if (run.isLaterTurn && run.cells.value("cached_tokens").isEmpty() && run.cells.remove("prefill_tps") > 0)
            draft.note(text("Line %1: the prefill rate is left out. It is of a chat's later turn, and nothing says how "
                            "much of the prompt came from the cache.",
                            run.line));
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
        const int group = firstGroupOf(match);
        // Words before the figures on their own line belong to the new run.
        if ((group > 0 && group <= run.lastGroup) || run.lastGroup == figures.captureCount())
            finishRun();
        // The first piece is the rest of the last match's line.
        for (qsizetype index = end > 0 ? 1 : 0; index < between.size(); ++index) {
            const QString words = between[index].left(2000).trimmed();
            if (!words.isEmpty() && index < between.size() - 1)
                finishRun();
            if (run.line == 0)
                surroundings.read(words);
        }
        if (group > 0) {
            if (run.line == 0) {
                surroundings.startRun(line, output, draft);
                run = {line, 0, surroundings.given, surroundings.isLaterTurn};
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
        draft.guess("runs", "No command names the model of each run. Runs with no words between them are taken "
                            "to be of one model and machine.");
}

} // namespace twinbench
