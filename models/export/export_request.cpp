#include "models/export/export_request.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

Result<Metric> parseMetric(const QString& name)
{
    QStringList options;
    for (const Metric metric : allMetrics()) {
        options << metricInfo(metric).option;
        if (name == options.last() || name == nameOf(metric))
            return metric;
    }
    return Error{text("“%1” is no figure.", oneLine(name, 40)), text("Choose from %1.", options.join(", "))};
}

} // namespace

QList<FileFormat> formatsOf(ExportKind kind)
{
    switch (kind) {
    case ExportKind::Report:
        return {FileFormat::Html, FileFormat::Pdf, FileFormat::Markdown};
    case ExportKind::Chart:
        return {FileFormat::Png, FileFormat::Svg, FileFormat::Pdf};
    case ExportKind::Table:
        return {FileFormat::Csv, FileFormat::Markdown, FileFormat::Json, FileFormat::Tsv};
    default:
        return {FileFormat::Session};
    }
}

Result<QList<FigureChoice>> parseFigures(const QString& typed)
{
    static const QRegularExpression spacedAt(R"(\s*@\s*)");
    QList<FigureChoice> choices;
    for (const QString& word : splitList(typed.toLower().replace(spacedAt, "@"))) {
        const auto figure = parseMetric(word.section('@', 0, 0));
        if (!figure)
            return figure.error();
        choices << FigureChoice{*figure};
        if (word.contains('@')) {
            const auto tier = parseTier(word.section('@', 1));
            if (!tier)
                return tier.error();
            choices.last().tier = *tier;
        }
    }
    return choices;
}

ExportRequest requestForCurves(const CurveOptions& options, QList<Mode> modes)
{
    ExportRequest request{.kind = ExportKind::Chart, .slice = {{{options.figure}}}, .across = options.across};
    if (modes.removeIf([&](Mode mode) { return options.hiddenModes.contains(mode); }) > 0 && modes.size() == 1)
        request.slice.mode = modes.first();
    if (options.across != Across::Context)
        request.slice.tiers << options.tier;
    if (options.concurrency > 1)
        request.slice.concurrency = options.concurrency;
    return request;
}

} // namespace twinbench
