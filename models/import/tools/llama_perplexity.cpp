#include "models/import/draft/tool_reader.h"

#include <QRegularExpression>

namespace twinbench::tools {
namespace {

constexpr const char* llamaPerplexity = "llama-perplexity";

/// Reads the runs of llama-perplexity in a text, one after the other.
class PerplexityReader {
public:
    PerplexityReader(ToolOutput& output, ImportDraft& draft) : m_output(output), m_draft(draft) {}

    void read()
    {
        forEachLine(m_output.content(), [&](QStringView line, int number) {
            constexpr qsizetype longestLine = 2000;
            m_line = number;
            readLine(line.left(longestLine).toString());
        });
        endRun();
    }

private:
    void readLine(const QString& line)
    {
        static const QRegularExpression model(
            R"((?:\bllama-perplexity\b.*? (?:-m|--model)[ =]+|loaded meta data .* from )["']?(.+?\.gguf))");
        static const QRegularExpression start(
            R"((?:calculating perplexity|computing) over \d+ chunks, n_ctx=(\d{1,7}))");
        static const QRegularExpression cacheType(R"(\bllama-perplexity\b.* (?:-ctk|--cache-type-k)[ =]+(\w+))");
        static const QRegularExpression figure(
            R"((Final estimate: PPL =|Mean PPL\(Q\) *:|Mean +KLD:|99\.0% +KLD:|Same top p:) *(-?\d+\.\d+)(?: *(?:±|\+/-) *(\d+\.\d+))?)");
        if (const auto named = model.match(line); named.hasMatch()) {
            if (m_hasStarted || m_summary.line)
                endRun();
            m_subject.label = labelFromId(named.captured(1));
            if (const QString type = cacheType.match(line).captured(1); !type.isEmpty())
                m_subject.settings["type_k"] = type;
        } else if (const auto begun = start.match(line); begun.hasMatch()) {
            if (m_hasStarted || m_summary.line)
                endRun();
            m_hasStarted = true;
            m_summary.cell.context = std::min(begun.captured(1).toInt(), limits::maxTier);
        } else if (const auto found = figure.match(line); found.hasMatch()) {
            readFigure(found);
        } else {
            return;
        }
        m_firstLine = m_firstLine > 0 ? m_firstLine : m_line;
        m_lastLine = m_line;
    }

    void readFigure(const QRegularExpressionMatch& found)
    {
        const QString name = found.captured(1);
        const Metric metric = name.contains("PPL")      ? Metric::Perplexity
                              : name.startsWith("Mean") ? Metric::Kl
                              : name.startsWith("99")   ? Metric::KlP99
                                                        : Metric::Top1;
        if (reportedFigure(m_summary, metric).value)
            endRun();
        // Rounding can leave the divergence of a model from itself just below 0.
        const double scale = metric == Metric::Top1 ? 100 : 1;
        const double value = std::max(0.0, found.captured(2).toDouble() / scale);
        if (value > (metric == Metric::Top1 ? 1 : 1e12))
            return m_draft.leaveOut(m_line, "a figure out of range");
        setReportedFigure(m_summary, metric, {value});
        m_summary.line = m_summary.line.value_or(m_line);
    }

    void endRun()
    {
        const bool hasResult =
            reportedFigure(m_summary, Metric::Kl).value || reportedFigure(m_summary, Metric::Perplexity).value;
        if (hasResult || m_hasStarted) {
            m_draft.sawTool(llamaPerplexity);
            m_output.take(m_firstLine, m_lastLine);
        }
        if (hasResult) {
            if (m_summary.cell.context == 0 && m_draft.givenContext)
                m_summary.cell.context = *m_draft.useGivenContext();
            m_draft.results.push_back({m_draft.subjectFor(m_subject), m_summary});
        } else if (m_hasStarted) {
            m_draft.leaveOut(m_firstLine, "the run ended before its result");
        }
        m_subject = {llamaPerplexity};
        m_summary = newSummary();
        m_hasStarted = false;
        m_firstLine = 0;
    }

    static SummaryRecord newSummary()
    {
        return {.cell = {.mode = Mode::Quality},
                .timedAt = TimedAt::InProcess,
                .statistic = Statistic::Mean,
                .caveat = "llama-perplexity's ± treats tokens as independent, so it is not shown as an interval."};
    }

    ToolOutput& m_output;
    ImportDraft& m_draft;
    ImportSubject m_subject{llamaPerplexity};
    SummaryRecord m_summary = newSummary();
    bool m_hasStarted = false;
    int m_line = 0;
    int m_firstLine = 0;
    int m_lastLine = 0;
};

void readLlamaPerplexity(ToolOutput& output, ImportDraft& draft)
{
    const QString& content = output.content();
    if (content.contains(u"chunks, n_ctx=") || content.contains(u"KLD:") || content.contains(u"Final estimate: PPL"))
        PerplexityReader(output, draft).read();
}

} // namespace

ToolReader llama_perplexity()
{
    return {.name = llamaPerplexity, .readText = readLlamaPerplexity};
}

} // namespace twinbench::tools
