#include "models/import/quality_columns.h"

#include "models/input/typed_numbers.h"

#include <algorithm>

namespace twinbench {

QualityColumns::QualityColumns(const RawTable& table, const TableLayout& layout, QChar decimalMark)
    : m_isBesideSpeeds(!layout.speedColumns().isEmpty() && !layout.isOwn())
{
    const int top1 = layout.columnOf(Metric::Top1);
    m_isInPercent = top1 >= 0 && std::ranges::any_of(table.rows, [&](const RawRow& row) {
                        const auto number = readNumber(row.cells.value(top1), decimalMark);
                        return number && (number->value > 1 || number->unit == "%");
                    });
}

std::optional<SummaryRecord> QualityColumns::takeFrom(SummaryRecord& line) const
{
    SummaryRecord quality{.cell = {.mode = Mode::Quality}, .line = line.line};
    for (const Metric metric : {Metric::Top1, Metric::Kl, Metric::KlP99, Metric::Perplexity}) {
        ReportedFigure figure = reportedFigure(line, metric);
        if (!figure.value)
            continue;
        if (metric == Metric::Top1 && m_isInPercent)
            figure = {*figure.value / 100};
        setReportedFigure(quality, metric, figure);
        setReportedFigure(line, metric, {});
    }
    const bool hasResult =
        reportedFigure(quality, Metric::Kl).value || reportedFigure(quality, Metric::Perplexity).value;
    return hasResult ? std::optional(quality) : std::nullopt;
}

void QualityColumns::add(SummaryRecord quality, int subject, std::optional<int> context)
{
    quality.cell.context = context.value_or(0);
    m_bySubject[subject].push_back({.subject = subject, .summary = std::move(quality)});
}

std::vector<ImportedResult> QualityColumns::results() const
{
    std::vector<ImportedResult> all;
    for (const auto& entry : m_bySubject) {
        const std::vector<ImportedResult>& lines = entry.second;
        const bool isOneFigure = std::ranges::all_of(lines, [&](const ImportedResult& line) {
            return line.summary.otherFigures == lines.front().summary.otherFigures;
        });
        if (m_isBesideSpeeds && isOneFigure)
            all.emplace_back(lines.front()).summary.cell.context = 0;
        else
            all.insert(all.end(), lines.begin(), lines.end());
    }
    return all;
}

} // namespace twinbench
