#include "models/import/plain_rows.h"

#include "models/common/statistics.h"
#include "models/common/text.h"
#include "models/import/cached_prompts.h"
#include "models/import/draft/table_caption.h"
#include "models/import/draft/tool_text.h"
#include "models/import/figure_units.h"
#include "models/import/quality_columns.h"
#include "models/import/row_status.h"
#include "models/input/typed_numbers.h"
#include "models/plan/spelling.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

/// Undoes the guard that keeps a spreadsheet from running text as a formula.
QString unguarded(const QString& cell)
{
    return cell.size() > 1 && cell.front() == '\'' && QStringView(u"=+-@").contains(cell[1]) ? cell.mid(1) : cell;
}

class PlainReader {
public:
    PlainReader(const RawTable& table, const TableLayout& layout, const TableMeaning& meaning, QChar decimalMark,
                ImportDraft& draft)
        : m_table(table), m_layout(layout), m_meaning(meaning), m_decimalMark(decimalMark), m_draft(draft),
          m_tool(layout.isOwn()           ? ownCsvTool
                 : meaning.tool.isEmpty() ? "table"
                                          : meaning.tool),
          m_subjectColumns(layout.subjectColumns()), m_named(subjectNamedAbove(m_tool, table)),
          m_statistic(std::max(meaning.statistic, layout.statistic())), m_origin(table.indexOf("origin"))
    {
        draft.sawTool(m_tool);
        if (meaning.tool.isEmpty() || meaning.isWrittenByReader)
            m_named.headings = withoutFigureWords(table.place);
        m_place += m_named.headings.join('\n');
        if (meaning.tool.isEmpty() && !layout.has(ColumnRole::Model) && !m_named.label.model.isEmpty())
            draft.guess("model above", text("Models are named after the lines above their tables, as in “%1”.",
                                            oneLine(m_named.label.model, 60)));
        m_metrics.removeIf([&](Metric metric) { return !layout.has(metric); });
        m_roughColumns.removeIf([&](int column) {
            return std::any_of(table.rows.begin(), table.rows.end(),
                               [&](const RawRow& row) { return readNumber(row.cells.value(column)).has_value(); });
        });
        m_namesModels = !layout.isOwn() && !meaning.isWrittenByReader &&
                        std::any_of(table.rows.begin(), table.rows.end(),
                                    [&](const RawRow& row) { return !isBlankCell(cell(row, ColumnRole::Model)); });
    }

    std::vector<ImportedResult> read()
    {
        m_results.reserve(m_table.rows.size());
        for (const RawRow& row : m_table.rows) {
            if (isSectionTitle(row))
                m_section = row.cells.first().left(200);
            else if (const QString reason = readRow(row); !reason.isEmpty())
                m_draft.leaveOut(row.line, reason);
        }
        std::ranges::move(m_quality.results(), std::back_inserter(m_results));
        return std::move(m_results);
    }

private:
    QString cell(const RawRow& row, ColumnRole role) const { return row.cells.value(m_layout.columnOf(role)); }

    /// Words alone on a line head the rows below. In a column of names, they are a name without figures.
    bool isSectionTitle(const RawRow& row) const
    {
        return m_table.syntax != RawTable::Syntax::Json && m_meaning.tool.isEmpty() && !row.cells.isEmpty() &&
               !row.cells.first().isEmpty() && row.cells.count(QString()) == row.cells.size() - 1 &&
               !readNumber(row.cells.first()) && (!m_subjectColumns.contains(0) || row.cells.first().startsWith('#'));
    }

    ReportedFigure figure(const RawRow& row, ColumnRole role)
    {
        const QString given = cell(row, role);
        if (given.isEmpty())
            return {};
        auto number =
            readNumber(m_roughColumns.contains(m_layout.columnOf(role)) ? withoutAboutSign(given) : QStringView(given),
                       m_decimalMark);
        const bool hasRemark = number && dropRemark(*number);
        const auto value = number ? converted(number->value, number->unit, role) : std::nullopt;
        if (!value || *value > 4e12 || *value < 1e-9 || (role == Metric::Perplexity && *value < 1) ||
            (role == Metric::Top1 && *value > 100)) {
            if (!isBlankCell(given))
                m_unread << unreadWords(given, number ? number->unit : QString(), role);
            if (isBlankCell(m_firstUnread))
                m_firstUnread = given;
            return {};
        }
        if (hasRemark)
            m_draft.note(text("Line %1: “%2” is read without its remark.", row.line, oneLine(given, 40)));
        m_isRough = m_isRough || withoutAboutSign(given).size() != given.size();
        ReportedFigure figure{*value};
        // A deviation and a last digit carry over only where the units are in proportion, as ms/tok and tok/s are not.
        const double scale = converted(1, number->unit, role).value_or(0);
        const bool isInProportion = number->unit.isEmpty() || converted(2, number->unit, role) == 2 * scale;
        if (isInProportion && number->decimals && !m_layout.isOwn())
            figure.step = scale / std::pow(10, *number->decimals);
        if (isInProportion && number->deviation && *number->deviation * scale <= 4e12)
            figure.deviation = *number->deviation * scale;
        if (m_layout.isOwn()) {
            const QString key = m_table.keys[m_layout.columnOf(role)];
            const auto low = readNumber(row.cells.value(m_table.keys.indexOf(key + "_low")), m_decimalMark);
            const auto high = readNumber(row.cells.value(m_table.keys.indexOf(key + "_high")), m_decimalMark);
            if (low && high && low->value <= high->value)
                std::tie(figure.low, figure.high) = std::pair(low->value, high->value);
        }
        return figure;
    }

    /// In the unit of the role's metric. None if the unit that was typed after it does not fit.
    std::optional<double> converted(double value, const QString& unit, ColumnRole role) const
    {
        if (!unit.isEmpty())
            return inUnitOfRole(value, unit, role);
        if (role == Metric::PeakMemory)
            return value * gigabytesIn(m_table.keys[m_layout.columnOf(role)].section('_', -1)).value_or(1);
        if (m_layout.isDoubtful(role))
            return inUnitOfRole(value, m_table.keys[m_layout.columnOf(role)].section('_', -1), role);
        return role == ColumnRole::TtftS ? value * 1000 : value;
    }

    QString unreadWords(const QString& given, const QString& unit, ColumnRole role) const
    {
        if (role != Metric::Prefill || !millisecondsIn(unit) || m_meaning.isWrittenByReader)
            return text("“%1” is no figure; the rest of the row is kept.", oneLine(given, 40));
        return text("“%1” is a time and no speed; the rest of the row is kept. If it is the time to the first token, "
                    "add --column %2=ttft_s.",
                    oneLine(given, 40), m_table.keys[m_layout.columnOf(role)]);
    }

    void readFigures(const RawRow& row, SummaryRecord& summary)
    {
        m_unread.clear();
        m_firstUnread.clear();
        m_isRough = false;
        if (!m_layout.has(Metric::Ttft))
            summary.ttftMs = figure(row, ColumnRole::TtftS);
        for (const Metric metric : std::as_const(m_metrics))
            setReportedFigure(summary, metric, figure(row, metric));
        if (const auto step = m_layout.has(Metric::Decode) ? std::nullopt : figure(row, ColumnRole::TokenMs).value)
            summary.decodeTps.value = 1000 / *step;
        if (m_isRough) {
            summary.caveat = approximateCaveat;
            m_draft.note("Figures marked ~ are approximate, and are imported as they stand.");
        }
    }

    /// Names that differ only in letter case or spacing are one name, spelled as it was first.
    QString spellingOf(const RawRow& row, int column)
    {
        if (column < 0)
            return {};
        const QString given = unguarded(row.cells.value(column)).left(300).simplified();
        if (given.isEmpty())
            return given;
        QString& first = m_spellings[{column, given.normalized(QString::NormalizationForm_KC).toCaseFolded()}];
        return first.isEmpty() ? first = given : first;
    }

    ImportSubject subjectOf(const RawRow& row)
    {
        const auto words = [&](ColumnRole role, const QString& otherwise = {}) {
            const QString given = spellingOf(row, m_layout.columnOf(role));
            return isBlankCell(given) ? otherwise : given;
        };
        ImportSubject subject{m_tool,
                              words(ColumnRole::Server, m_meaning.server),
                              {},
                              words(ColumnRole::Machine, m_named.machine),
                              {words(ColumnRole::Model, m_named.label.model), words(ColumnRole::Quant)},
                              words(ColumnRole::Setup),
                              m_meaning.settings};
        subject.headings = m_section.isEmpty() ? m_named.headings : m_named.headings + QStringList{m_section};
        if (!m_layout.has(ColumnRole::Quant))
            subject.label =
                !isBlankCell(cell(row, ColumnRole::Model)) ? labelFromWords(subject.label.model) : m_named.label;
        for (const int column : m_subjectColumns) {
            if (const QString given = row.cells.value(column);
                m_layout.roleOf(column) == ColumnRole::Setting && !given.isEmpty())
                subject.settings[m_table.keys[column]] = spellingOf(row, column);
        }
        if (const auto size = figure(row, ColumnRole::WeightsGb).value; size && *size < 4000)
            subject.weightsBytes = std::llround(*size * 1e9);
        if (m_layout.isOwn()) {
            subject.version = m_table.cell(row, "server_version");
            subject.contextLimit = readCount(m_table.cell(row, "window"));
            m_draft.sawDate(QDateTime::fromString(m_table.cell(row, "started_at"), Qt::ISODateWithMs));
        }
        return subject;
    }

    int subjectIndexOf(const RawRow& row)
    {
        return m_draft.subjectFor(joinedCells(row, m_subjectColumns) + m_place + m_section,
                                  [&] { return subjectOf(row); });
    }

    /// Quality means something without a context, so none is asked for.
    std::optional<int> givenContextForQuality()
    {
        return m_draft.givenContext ? m_draft.useGivenContext() : std::nullopt;
    }

    /// Returns why the row is left out, if it is.
    QString readRow(const RawRow& row)
    {
        if (row.cells.value(m_origin) == nameOf(Origin::Predicted))
            return "predicted, not measured";
        static const QRegularExpression warmUp("^warm.?up", QRegularExpression::CaseInsensitiveOption);
        static const QStringList sums{"total", "totals", "sum",    "average", "avg",
                                      "mean",  "median", "stddev", "stdev",   "std"};
        if (sums.contains(row.cells.value(0), Qt::CaseInsensitive))
            return "a total or an average of other rows";
        if (!m_subjectColumns.contains(0) && row.cells.value(0).contains(warmUp))
            return "a warm-up";
        ImportedResult result{0,
                              {.line = row.line,
                               .timedAt = m_meaning.timedAt,
                               .decodeRule = m_meaning.decodeRule,
                               .statistic = m_statistic,
                               .caveat = m_meaning.caveat}};
        SummaryRecord& summary = result.summary;
        readFigures(row, summary);
        const std::optional<SummaryRecord> quality = m_quality.takeFrom(summary);
        const QString status = cell(row, ColumnRole::Status);
        const bool hasSpeed =
            summary.ttftMs.value || summary.prefillTps.value || summary.decodeTps.value || summary.aggregateTps.value;
        if (!hasSpeed && !quality) {
            const QString said = isBlankCell(m_firstUnread) && !status.isEmpty() ? status : m_firstUnread;
            return said.isEmpty() ? "no figure" : text("no figure (“%1”)", oneLine(said, 40));
        }
        if (const QString reason = failureOf(row); !reason.isEmpty())
            return reason;
        for (const QString& words : std::as_const(m_unread))
            m_draft.note(text("Line %1: %2", row.line, words));
        if (m_namesModels && isBlankCell(cell(row, ColumnRole::Model)))
            return "no model, where other rows name one";
        if (quality) {
            const auto context = tokensIn(cell(row, ColumnRole::Context), m_contextUnit);
            m_quality.add(*quality, subjectIndexOf(row),
                          context <= limits::maxTier && context ? context : givenContextForQuality());
        }
        if (!hasSpeed)
            return {};
        int cachedTokens = 0;
        for (const QString& reason : {readLengths(row, summary.cell, cachedTokens), readPlace(row, summary.cell)}) {
            if (!reason.isEmpty())
                return reason;
        }
        result.subject = subjectIndexOf(row);
        result.isSample = m_meaning.poolsRepeats && !m_layout.textKeepsRowsApart() &&
                          m_statistic == Statistic::Unstated && !summary.ttftMs.deviation &&
                          !summary.prefillTps.deviation && !summary.decodeTps.deviation;
        if (!m_layout.isOwn())
            return addOther(row, std::move(result), cachedTokens);
        addOwn(row, std::move(result));
        return {};
    }

    QString addOther(const RawRow& row, ImportedResult result, int cachedTokens)
    {
        SummaryRecord& summary = result.summary;
        summary.outputTokens = readCount(cell(row, ColumnRole::OutputTokens));
        if (const int streams = summary.cell.concurrency; m_meaning.sumsStreams && streams > 1) {
            summary.aggregateTps = summary.decodeTps;
            for (ReportedFigure* figure : {&summary.prefillTps, &summary.decodeTps})
                *figure = {figure->value ? std::optional(*figure->value / streams) : std::nullopt};
            summary.caveat = "Prefill and decode are one stream's share of the batch.";
        }
        if (cachedTokens > summary.cell.context / 20 && (summary.prefillTps.value || summary.ttftMs.value)) {
            const QString sentence =
                m_meaning.isOnePass
                    ? "Its steps are filed as one pass, and each also as a follow-up at its cached depth."
                    : "Prefill on top of a cache is filed as a follow-up at the cached depth, as the "
                      "rate of the new tokens alone.";
            m_meaning.tool.isEmpty() ? m_draft.guess("follow-up", sentence) : m_draft.note(sentence);
        }
        return m_cachedPrompts.add(std::move(result), cachedTokens, m_results)
                   ? QString()
                   : "its whole prompt was cached, so it has no prefill rate";
    }

    QString failureOf(const RawRow& row)
    {
        for (const int column : m_statusColumns) {
            const QString status = row.cells.value(column);
            if (status == m_goodStatuses[column])
                continue;
            const RowStatus verdict = statusIn(m_table.keys[column], status);
            if (verdict == RowStatus::Failed)
                return text("the %1 is “%2”", oneLine(m_table.keys[column], 40), oneLine(status, 40));
            if (verdict == RowStatus::Unknown && m_meaning.tool.isEmpty() && !m_layout.isOwn())
                m_draft.guess("status",
                              text("Line %1: the status “%2” is taken for a success.", row.line, oneLine(status, 40)));
            m_goodStatuses[column] = status;
        }
        return {};
    }

    /// Any two of the context, its cached part and its new part give the third.
    QString readLengths(const RawRow& row, CellKey& key, int& cachedTokens)
    {
        const auto cached = readCount(cell(row, ColumnRole::CachedTokens));
        const auto prefilled = readCount(cell(row, ColumnRole::PrefillTokens));
        const QString context = cell(row, ColumnRole::Context);
        auto tokens = cached && prefilled ? *cached + *prefilled : tokensIn(context, m_contextUnit);
        if (!tokens && context.isEmpty()) {
            if (m_meaning.isOnePass)
                return "a length is missing";
            tokens = m_draft.useGivenContext();
            if (!tokens)
                return "no prompt length is given";
        }
        if (!tokens || *tokens > limits::maxTier)
            return text("“%1” is not a prompt length", oneLine(tokens ? grouped(*tokens) : context, 40));
        if (m_meaning.isOnePass && m_layout.has(ColumnRole::PrefillTokens) && !prefilled)
            return "a length is missing";
        key.context = *tokens;
        cachedTokens = cached.value_or(*tokens - prefilled.value_or(*tokens));
        return cachedTokens < 0 || cachedTokens > *tokens ? "a part of its prompt is longer than the whole" : QString();
    }

    QString readPlace(const RawRow& row, CellKey& key) const
    {
        if (const QString given = cell(row, ColumnRole::Mode); !given.isEmpty()) {
            const auto mode = parseMode(given);
            if (!mode || plays(*mode) || scores(*mode))
                return text("“%1” is not one of the modes %2", oneLine(given, 40), gridModeNames().join(", "));
            key.mode = *mode;
        }
        const QString streams = cell(row, ColumnRole::Concurrency);
        key.concurrency = streams.isEmpty() ? 1 : readCount(streams).value_or(0);
        return key.concurrency < 1 ? text("“%1” is not a number of streams", oneLine(streams, 40)) : QString();
    }

    /// Reads a line of Twinbench's own CSV. In the cells table it is a cell's median. In the trials table it is one
    /// stream, and the median over the streams of a round becomes one sample.
    void addOwn(const RawRow& row, ImportedResult result)
    {
        SummaryRecord& summary = result.summary;
        summary.findings = m_table.cell(row, "findings").split(';', Qt::SkipEmptyParts);
        result.isSample = m_table.has("trial");
        if (row.cells.value(m_origin) != nameOf(Origin::Imported)) {
            summary.timedAt = TimedAt::OverHttp;
            summary.decodeRule = DecodeRule::AfterFirst;
            summary.statistic = result.isSample ? Statistic::Unstated : Statistic::Median;
        }
        const bool sameRound = !m_results.empty() && m_results.back().subject == result.subject &&
                               m_results.back().summary.cell == summary.cell;
        if (!sameRound || readCount(m_table.cell(row, "stream")).value_or(1) <= 1) {
            m_streams.clear();
            m_results.push_back(result);
        }
        m_streams.push_back(summary);
        for (const Metric metric : std::as_const(m_metrics)) {
            if (m_streams.size() == 1 || !metricInfo(metric).ofTrial)
                continue;
            std::vector<double> values;
            for (size_t stream = 0; stream < std::min<size_t>(m_streams.size(), limits::maxConcurrency); ++stream) {
                if (const auto value = reportedFigure(m_streams[stream], metric).value)
                    values.push_back(*value);
            }
            setReportedFigure(m_results.back().summary, metric, {median(std::move(values))});
        }
    }

    const RawTable& m_table;
    const TableLayout& m_layout;
    const TableMeaning& m_meaning;
    QChar m_decimalMark;
    ImportDraft& m_draft;
    QString m_tool;
    QList<int> m_subjectColumns;
    ImportSubject m_named;
    Statistic m_statistic;
    int m_origin;
    /// Those that have a column.
    QList<Metric> m_metrics = allMetrics();
    /// Those with no exact figure. Among exact figures, one marked "~" is more likely a prediction, and is left out.
    QList<int> m_roughColumns = m_layout.speedColumns();
    bool m_namesModels = false;
    /// Keeps apart the rows of tables whose columns or captions differ.
    QString m_place = QString::number(
        qHash(m_tool + m_table.before + m_table.keys.join(' ') + m_meaning.settings.values().join(' ')));
    /// The first cell of the current row that should have been a figure.
    QString m_firstUnread;
    /// A sentence for each such cell that is not blank.
    QStringList m_unread;
    /// A figure of the current row is marked as approximate.
    bool m_isRough = false;
    QList<int> m_statusColumns = m_layout.columnsOf({ColumnRole::Status});
    /// By column, the last status that was found not to be a failure, which saves matching it on every row.
    QHash<int, QString> m_goodStatuses;
    int m_contextUnit = tokensPerUnit(m_table.keys.value(m_layout.columnOf(ColumnRole::Context)));
    /// The last title within the table.
    QString m_section;
    CachedPrompts m_cachedPrompts{m_meaning};
    QualityColumns m_quality{m_table, m_layout, m_decimalMark};
    QHash<std::pair<int, QString>, QString> m_spellings;
    std::vector<SummaryRecord> m_streams;
    std::vector<ImportedResult> m_results;
};

} // namespace

std::vector<ImportedResult> readPlainRows(const RawTable& table, const TableLayout& layout, const TableMeaning& meaning,
                                          QChar decimalMark, ImportDraft& draft)
{
    return PlainReader(table, layout, meaning, decimalMark, draft).read();
}

} // namespace twinbench
