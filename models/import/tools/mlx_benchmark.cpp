#include "models/import/draft/tool_reader.h"
#include "models/import/draft/tool_text.h"
#include "models/input/typed_numbers.h"

#include <QRegularExpression>

namespace twinbench::tools {
namespace {

constexpr const char* mlxBenchmark = "mlx_lm.benchmark";

/// Follows the output line by line. A run ends with its averages, the next run or the text.
class MlxReader {
public:
    explicit MlxReader(ImportDraft& draft) : m_draft(draft) {}

    void read(const QString& line, int number)
    {
        static const QRegularExpression command(R"(mlx_lm[. ]benchmark\b)");
        if (line.contains("prompt_tps=")) {
            readFigures(line, number);
        } else if (line.contains("Timing with")) {
            finishRun();
            m_prompt = readCount(valueAfter(line, "prompt_tokens"));
            m_output = readCount(valueAfter(line, "generation_tokens"));
            m_batch = readCount(valueAfter(line, "batch_size")).value_or(1);
        } else if (line.contains(command)) {
            finishRun();
            readCommand(line);
        }
    }

    void finishRun()
    {
        SummaryRecord summary = std::exchange(m_summary, {});
        if (!summary.line)
            return;
        const auto prompt = m_prompt ? m_prompt : m_draft.useGivenContext();
        if (!prompt || m_batch < 1)
            return m_draft.leaveOut(*summary.line,
                                    "no “Timing with” line or command above it gives the prompt's length");
        summary.cell = {{}, *prompt, Mode::Uncached, m_batch};
        summary.timedAt = TimedAt::InProcess;
        summary.decodeRule = DecodeRule::WithFirst;
        summary.statistic = Statistic::Mean;
        summary.promptTokens = prompt;
        summary.outputTokens = m_output;
        if (m_batch > 1) {
            summary.caveat = "Prefill and decode are one stream's share of the batch.";
            summary.aggregateTps = summary.decodeTps;
            for (ReportedFigure* figure : {&summary.prefillTps, &summary.decodeTps}) {
                if (figure->value)
                    *figure->value /= m_batch;
                for (double& sample : figure->samples)
                    sample /= m_batch;
            }
        }
        m_draft.results.push_back({m_draft.subjectFor(m_subject), std::move(summary)});
    }

private:
    static QString valueAfter(const QString& line, const QString& name)
    {
        const qsizetype start = line.indexOf(name + '=');
        QString value =
            start < 0 ? QString() : line.mid(start + name.size() + 1, 40).section(' ', 0, 0).section(',', 0, 0);
        return value.endsWith('.') ? value.chopped(1) : value;
    }

    void readCommand(const QString& line)
    {
        static const QRegularExpression option(R"( (--?[a-z][a-z-]*)(?:[ =]+([^-\s]\S*))?)");
        m_subject = {mlxBenchmark};
        // The tool's defaults.
        m_prompt = 512;
        m_output = 1024;
        m_batch = 1;
        for (const auto& match : option.globalMatch(line.mid(line.indexOf("benchmark")))) {
            const QString name = match.captured(1);
            const QString value = match.captured(2).remove('"').remove('\'');
            if (name == "--model")
                m_subject.label = labelFromId(value);
            else if (name == "-p" || name == "--prompt-tokens")
                m_prompt = readCount(value);
            else if (name == "-g" || name == "--generation-tokens")
                m_output = readCount(value);
            else if (name == "-b" || name == "--batch-size")
                m_batch = readCount(value).value_or(1);
            else if (name != "-n" && name != "--num-trials")
                m_subject.settings[columnKey(name)] = value.isEmpty() ? "on" : value;
        }
        // The command goes on in the next line, which is not read. Its prompt length may be there, so the default
        // cannot be assumed.
        if (line.trimmed().endsWith('\\'))
            m_prompt.reset();
    }

    void readFigures(const QString& line, int number)
    {
        const auto prefill = readNumber(valueAfter(line, "prompt_tps"));
        const auto decode = readNumber(valueAfter(line, "generation_tps"));
        const auto memory = readNumber(valueAfter(line, "peak_memory"));
        if (!prefill || !decode || !memory)
            return m_draft.leaveOut(number, "damaged or cut off");
        if (line.contains("Trial 1:"))
            finishRun();
        m_summary.line = m_summary.line.value_or(number);
        m_summary.peakMemoryGb = std::max(m_summary.peakMemoryGb.value_or(0), memory->value);
        if (line.contains("Averages")) {
            m_summary.prefillTps.value = prefill->value;
            m_summary.decodeTps.value = decode->value;
            finishRun();
        } else if (m_summary.decodeTps.samples.size() < limits::maxTrials) {
            m_summary.prefillTps.samples.push_back(prefill->value);
            m_summary.decodeTps.samples.push_back(decode->value);
        }
    }

    ImportDraft& m_draft;
    ImportSubject m_subject{mlxBenchmark};
    std::optional<int> m_prompt;
    std::optional<int> m_output;
    int m_batch = 1;
    SummaryRecord m_summary;
};

void readMlxBenchmark(ToolOutput& output, ImportDraft& draft)
{
    if (!output.content().contains(u"prompt_tps=") || !output.content().contains(u"generation_tps="))
        return;
    draft.sawTool(mlxBenchmark);
    MlxReader reader(draft);
    forEachLine(output.content(), [&](QStringView line, int number) {
        reader.read(line.left(2000).toString(), number);
        if (line.contains(u"prompt_tps="))
            output.take(number, number);
    });
    reader.finishRun();
}

} // namespace

ToolReader mlx_benchmark()
{
    return {.name = mlxBenchmark, .readText = readMlxBenchmark};
}

} // namespace twinbench::tools
