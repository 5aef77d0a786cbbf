#include "models/common/text.h"
#include "models/import/draft/tool_reader.h"
#include "models/input/json_objects.h"
#include "models/input/text_tables.h"
#include "models/input/typed_numbers.h"

#include <QRegularExpression>

#include <cmath>

namespace twinbench::tools {
namespace {

constexpr const char* aiperfName = "aiperf";

/// The settings of the measured phase, which follows the warm-up, wherever this version keeps them.
const Json& aiperfLoad(const Json& report)
{
    const Json& phases = listAt(report, "input_config.phases");
    return phases.empty() ? jsonAt(report, "input_config.loadgen") : phases.back();
}

QString aiperfModel(const Json& report)
{
    return textAt(report, "input_config.models.items.0.name") + textAt(report, "input_config.endpoint.model_names.0");
}

/// `report` has an object for each metric, with its unit and statistics.
void readAiperfReport(const Json& report, int line, ToolOutput& output, ImportDraft& draft)
{
    const bool hasMedians = numberAt(report, "inter_token_latency.p50") || numberAt(report, "time_to_first_token.p50");
    const auto mean = [&](const std::string& metric) { return numberAt(report, metric + ".avg").value_or(0); };
    const auto time = [&](const std::string& metric) {
        const QString value = cellAt(report, metric + (hasMedians ? ".p50" : ".avg"));
        return value.isEmpty() ? value : (value + ' ' + textAt(report, metric + ".unit")).trimmed();
    };
    const Json& load = aiperfLoad(report);
    const QString rate = cellAt(load, "rate") + cellAt(load, "request_rate");
    auto streams = rate.isEmpty() ? numberAt(load, "concurrency") : std::nullopt;
    if (const double underWay = mean("request_throughput") * mean("request_latency") / 1000; !streams && underWay > 0) {
        streams = std::max(1.0, std::round(underWay));
        draft.guess("aiperf streams", "The number of streams is the mean of the requests under way: requests a second "
                                      "× their mean latency.");
    }
    output.startTable({.tool = aiperfName,
                       .timedAt = TimedAt::OverHttp,
                       .decodeRule = DecodeRule::AfterFirst,
                       .statistic = hasMedians ? Statistic::Median : Statistic::Mean,
                       .caveat = "The context is the mean prompt. TTFT includes queueing, and the aggregate includes "
                                 "prefill and idle time."});
    if (!streams)
        draft.guess("aiperf one stream", "Nothing says how many requests ran at once, so it is taken to be one.");
    const bool isCut = flagAt(report, "was_cancelled") == true || flagAt(report, "is_complete") == false;
    output.addRow(line, {{"model", aiperfModel(report)},
                         {"rate", rate},
                         {"status", isCut ? "cancelled" : ""},
                         {"concurrency", cellOf(streams)},
                         {"context", cellOf(std::round(mean("input_sequence_length")))},
                         {"output_tokens", cellOf(std::round(mean("output_sequence_length")))},
                         {"ttft_ms", time("time_to_first_token")},
                         {"ms_per_token", time("inter_token_latency")},
                         {"aggregate_tps", cellOf(mean("output_token_throughput"))}});
    if (const double failed = mean("error_request_count"); failed >= 1 && failed < 1e9)
        draft.note(text("Line %1: %2 failed, and the figures describe the rest.", line,
                        counted(std::llround(failed), "request")));
}

/// Its CSV and the table that it prints have a line for each metric. This gathers them as its JSON has them.
class AiperfLines {
public:
    AiperfLines(ToolOutput& output, ImportDraft& draft) : m_output(output), m_draft(draft) {}

    void read(QString line, int number)
    {
        static const QRegularExpression header(
            R"(^(?=.*\b(?:avg|Value)\b)(?:.*[|,;\t])?[" ]*(Metric|Statistic)[" ]*(?:[|,;\t]|$))",
            QRegularExpression::CaseInsensitiveOption);
        static const QRegularExpression delimiter(R"([|,;\t])");
        line.replace(u'│', '|').replace(u'┃', '|');
        if (const auto match = header.match(line); match.hasMatch() && line.contains(delimiter)) {
            m_delimiter = delimiter.match(line).captured().front();
            m_statistics = cellsOfLine(line.toLower().replace("value", "avg"), m_delimiter);
            m_nameColumn = m_statistics.indexOf(match.captured(1).toLower());
            m_taken << number;
        } else if (!m_statistics.isEmpty()) {
            readMetric(cellsOfLine(line, m_delimiter), number);
        }
    }

    void finishReport()
    {
        if (m_report.contains("inter_token_latency") && m_report.contains("request_latency")) {
            readAiperfReport(m_report, m_taken.first(), m_output, m_draft);
            for (const int line : std::as_const(m_taken))
                m_output.take(line, line);
        }
        m_report = Json::object();
        m_taken.clear();
    }

private:
    void readMetric(const QStringList& cells, int number)
    {
        const QString name = cells.value(m_nameColumn);
        const std::string metric = columnKey(name.section('(', 0, 0)).toStdString();
        Json figures{{"unit", jsonText(name.section('(', 1).section(')', 0, 0))}};
        for (qsizetype column = 0; column < cells.size() && column < m_statistics.size(); ++column) {
            if (const auto figure = readNumber(cells[column], m_delimiter == ';' ? ',' : '.');
                figure && column != m_nameColumn)
                figures[m_statistics[column].toStdString()] = figure->value;
        }
        // A narrow terminal breaks "Output Token Throughput Per User" after its third word. Only that has a spread.
        if (!figures.contains("avg") || (metric == "output_token_throughput" && figures.size() > 2))
            return;
        if (m_report.contains(metric) && (metric == "time_to_first_token" || metric == "request_latency"))
            finishReport();
        if (m_report.size() < 200 && !m_report.contains(metric))
            m_report[metric] = figures;
        m_taken << number;
    }

    ToolOutput& m_output;
    ImportDraft& m_draft;
    QChar m_delimiter;
    QStringList m_statistics;
    qsizetype m_nameColumn = 0;
    Json m_report = Json::object();
    QList<int> m_taken;
};

void readAiperf(ToolOutput& output, ImportDraft& draft)
{
    if (output.content().contains(u"\"request_latency\"")) {
        forEachJsonObject(output.content(), [&](const Json& report, int line, int lastLine) {
            if (numberAt(report, "request_latency.avg")) {
                readAiperfReport(report, line, output, draft);
                output.take(line, lastLine);
            }
        });
    }
    if (output.content().contains(u"Inter Token Latency", Qt::CaseInsensitive)) {
        AiperfLines lines(output, draft);
        forEachLine(output.content(),
                    [&](QStringView line, int number) { lines.read(line.left(2000).toString(), number); });
        lines.finishReport();
    }
}

} // namespace

ToolReader aiperf()
{
    return {.name = aiperfName, .readText = readAiperf};
}

} // namespace twinbench::tools
