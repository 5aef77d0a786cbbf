#include "app/cli/export_options.h"

#include "app/cli/command.h"
#include "app/storage/files.h"
#include "models/common/text.h"
#include "models/export/figure_options.h"
#include "models/plan/spelling.h"
#include "models/predict/requirement.h"

#include <QFileInfo>

namespace twinbench {
namespace {

/// Reads the options, and keeps the first error. An option that was given but never read would have no effect, which is
/// an error too.
class ExportOptionReader {
public:
    explicit ExportOptionReader(const QCommandLineParser& parser) : m_parser(parser) {}

    Result<ExportRequest> read(ExportRequest request);

private:
    bool given(const QString& option)
    {
        m_read << option;
        return m_parser.isSet(option);
    }

    template <class T, class Target>
    void take(const QString& option, const Result<T>& value, Target& target)
    {
        if (value)
            target = *value;
        else if (!m_error)
            m_error = Error{value.error().cause.startsWith("--") ? value.error().cause
                                                                 : "--" + option + ": " + value.error().cause,
                            value.error().remedy};
    }

    template <class Enum>
    void choose(const QString& option, Enum& target, const QStringList& names)
    {
        QString name = names[static_cast<int>(target)];
        if (given(option))
            take(option, choiceOf(m_parser, option, names), name);
        target = static_cast<Enum>(names.indexOf(name));
    }

    template <class Target>
    void count(const QString& option, Target& target, int least, int most)
    {
        if (!given(option))
            return;
        bool whole = false;
        const int value = m_parser.value(option).toInt(&whole);
        const Error wrong{text("--%1 cannot be “%2”.", option, oneLine(m_parser.value(option), 40)),
                          text("Choose from %1 to %2.", least, most)};
        take(option, whole && value >= least && value <= most ? Result<int>(value) : wrong, target);
    }

    void readTiersAndStreams(FigureSlice& slice);
    void readMode(FigureSlice& slice);
    void readGrid(Figure& figure);
    void readAcross(Figure& figure);
    void readCurves(Figure& figure);
    void readHeadings(Figure& figure);
    void readChart(ExportRequest& request);
    void readTable(ExportRequest& request);
    void readNotes(ExportRequest& request);

    const QCommandLineParser& m_parser;
    QStringList m_read{"o", "output", "format", "force", "anonymize"};
    std::optional<Error> m_error;
};

void ExportOptionReader::readTiersAndStreams(FigureSlice& slice)
{
    for (const QString& typed : given("contexts") ? splitList(m_parser.value("contexts")) : QStringList())
        take("contexts", parseTier(typed), slice.tiers.emplace_back());
    count("concurrency", slice.concurrency, 1, limits::maxConcurrency);
}

void ExportOptionReader::readMode(FigureSlice& slice)
{
    if (given("mode"))
        take("mode", parseMode(m_parser.value("mode")), slice.mode);
}

void ExportOptionReader::readGrid(Figure& figure)
{
    FigureSlice& slice = figure.slice;
    if (given("figure"))
        take("figure", parseFigures(m_parser.values("figure").join(',')), slice.figures);
    readAcross(figure);
    choose("ratio", slice.ratio, namesOf<GridRatio>());
    if (figure.across != Across::Context) {
        if (slice.figures.size() > 1 && !m_error)
            m_error = Error{"A grid with --across shows one figure.", "Name only one after --figure."};
        return;
    }
    choose("down", slice.down, namesOf<GridDown>());
    choose("time-unit", slice.timeUnit, namesOf<TimeUnit>());
    count("decimals", slice.decimals, 0, 6);
}

void ExportOptionReader::readAcross(Figure& figure)
{
    if (!given("across"))
        return;
    // Any other word names a tag. Only the sessions can tell whether there is one, so `pictureOf` checks that.
    const QString typed = m_parser.value("across");
    const QString name =
        typed.toLower() == "streams" || typed.toLower() == "agents" ? nameOf(Across::Concurrency) : typed.toLower();
    figure.across = fromName<Across>(name).value_or(Across::Tag);
    if (figure.across == Across::Tag)
        figure.tag = typed.startsWith(tagPrefix) ? typed.mid(tagPrefix.size()) : typed;
}

void ExportOptionReader::readCurves(Figure& figure)
{
    if (given("x"))
        take("x", parseMetric(m_parser.value("x").toLower()), figure.x);
    if (figure.x)
        return;
    readAcross(figure);
    figure.singleTrials = given("single-trials");
    if (figure.across == Across::Context && given("predict"))
        take("predict", parsePredictedTiers(m_parser.value("predict")), figure.predictedTiers);
}

void ExportOptionReader::readHeadings(Figure& figure)
{
    for (const auto& [option, words] : {std::pair("subtitle", &figure.subtitle), {"credit", &figure.credit}}) {
        if (given(option))
            *words = m_parser.value(option);
    }
    choose("footer", figure.footer, namesOf<Footer>());
}

void ExportOptionReader::readChart(ExportRequest& request)
{
    Figure& figure = request.figure;
    QStringList names = namesOf<ChartKind>().mid(1);
    for (const Metric metric : allMetrics())
        names.insert(static_cast<int>(metric), metricInfo(metric).option);
    QString name = "decode";
    if (given("chart"))
        take("chart", choiceOf(m_parser, "chart", names), name);
    figure.chart = fromName<ChartKind>(name).value_or(ChartKind::Curves);
    const bool isModeRatio = figure.chart == ChartKind::CacheSaving || figure.chart == ChartKind::ColdStartPenalty;
    if (figure.chart == ChartKind::Curves) {
        figure.slice.figures = *parseFigures(name);
        readCurves(figure);
    } else if (figure.chart == ChartKind::Grid) {
        readGrid(figure);
    } else if (figure.chart == ChartKind::Ratio || figure.chart == ChartKind::Ranking ||
               figure.chart == ChartKind::ByText) {
        if (given("figure"))
            take("figure", parseFigures(m_parser.value("figure")), figure.slice.figures);
    } else if (figure.chart != ChartKind::Turns && !showsSearch(figure.chart)) {
        readAcross(figure);
    }
    if (figure.chart != ChartKind::Ratio && !showsSearch(figure.chart))
        readTiersAndStreams(figure.slice);
    if (!isModeRatio && !showsSearch(figure.chart))
        readMode(figure.slice);
    if (isModeRatio || (figure.chart == ChartKind::Curves && !figure.x))
        choose("panels", figure.panels, namesOf<Panels>());
    readHeadings(figure);
    choose("size", request.style.size, namesOf<PictureSize>());
    if (request.format == FileFormat::Png)
        count("scale", request.style.scale, 1, 3);
}

void ExportOptionReader::readTable(ExportRequest& request)
{
    choose("table", request.table, namesOf<TableKind>());
    readTiersAndStreams(request.figure.slice);
    readMode(request.figure.slice);
    if (request.table == TableKind::Grid && request.format == FileFormat::Markdown)
        readHeadings(request.figure);
    if (request.table == TableKind::Grid)
        readGrid(request.figure);
    else if (given("columns"))
        request.columns = splitList(m_parser.value("columns"));
    request.decimalComma =
        (request.format == FileFormat::Csv || request.format == FileFormat::Tsv) && given("decimal-comma");
}

void ExportOptionReader::readNotes(ExportRequest& request)
{
    constexpr qint64 longestNotes = 1 << 20;
    QByteArray bytes;
    if (given("notes"))
        take("notes", readFile(m_parser.value("notes"), longestNotes), bytes);
    request.notes = decodeAndWarn(bytes, m_parser.value("notes"));
    if (m_parser.isSet("notes") && m_parser.isSet("anonymize"))
        m_error = Error{"--anonymize removes notes, and --notes adds them.", "Leave one of them out."};
}

Result<ExportRequest> ExportOptionReader::read(ExportRequest request)
{
    const ExportKind kind = request.kind;
    if (kind == ExportKind::Chart)
        readChart(request);
    else if (kind == ExportKind::Table)
        readTable(request);
    else if (kind == ExportKind::Report)
        readNotes(request);
    request.appendix = kind == ExportKind::Report && given("appendix");
    const bool drawn = kind == ExportKind::Chart || kind == ExportKind::Report;
    if (drawn)
        choose("theme", request.style.dark, {"light", "dark"});
    if ((drawn || (request.table == TableKind::Grid && request.format == FileFormat::Markdown)) && given("title"))
        request.figure.title = m_parser.value("title");
    if ((kind == ExportKind::Chart || kind == ExportKind::Table) && given("row"))
        request.figure.rows = m_parser.values("row");
    if (m_error)
        return *m_error;
    for (const QString& option : m_parser.optionNames()) {
        if (!m_read.contains(option)) {
            constexpr std::array kinds{"a report", "this chart", "this table", "a session file"};
            return Error{text("--%1 has no effect on %2 as .%3.", option, kinds[static_cast<size_t>(kind)],
                              nameOf(request.format)),
                         kind == ExportKind::Report
                             ? "Leave it out, or ask for a --chart or a --table."
                             : "Leave it out, or see “twinbench export --help” for where it applies."};
        }
    }
    return request;
}

} // namespace

void declareExportOptions(QCommandLineParser& parser)
{
    parser.addPositionalArgument("SESSION...",
                                 "One or more session files. A report compares each later one with the first.");
    parser.addOptions({
        {{"o", "output"},
         "The file to write. Its extension decides: html, pdf or md is a report; png or svg a chart; csv, tsv or json "
         "a table; twinbench a session. Without it, CSV on standard output.",
         "FILE"},
        {"format", "One of those extensions, for standard output.", "NAME"},
        {"anonymize", "Remove host and user names, addresses, paths, process names and notes, and list what remains."},
        {"table",
         "cells (the default), trials, tokens, curve, turns, agents, cache-audit, quality, quality-by-text, tuning, "
         "comparison, grid, cache-saving or cold-start-penalty. Also as md.",
         "NAME"},
        {"chart",
         "decode (the default), ttft, prefill or another figure; grid, ranking, wait, turns, conversation, by-text, "
         "tuning, settings, "
         "ratio, cache-saving or cold-start-penalty. Also as pdf.",
         "NAME"},
        {"row", "Charts and tables: only the rows of this key, or with this in their name. Give it as often as needed.",
         "ROW"},
        {"contexts", "Charts and tables: only these tiers, such as 1K,32K.", "LIST"},
        {"mode", "Charts and tables: only this mode.", "NAME"},
        {"concurrency", "Charts and tables: only this number of streams or agents.", "N"},
        {"columns", "Tables: only these columns, in this order.", "LIST"},
        {"decimal-comma", "CSV and TSV: decimal commas, and semicolons between the fields of a CSV."},
        {"figure", "Grids, rankings and the ratio chart: such as decode, or prefill,ttft, or decode@1K,ttft@32K.",
         "LIST"},
        {"down", "Grids: rows (the default), tiers or figures down the side.", "NAME"},
        {"ratio", "Grids: add a column with first/last or last/first of the columns, or the change down the lines.",
         "NAME"},
        {"time-unit", "Grids: auto (the default), ms, s or min.", "NAME"},
        {"decimals", "Grids: this many, in place of three significant digits.", "N"},
        {"across",
         "Charts and grids: context (the default), quant, concurrency, model, machine, server, setup, or the name of a "
         "tag.",
         "NAME"},
        {"x", "Charts: a second figure along the x axis, such as ttft. Each row is then a point.", "FIGURE"},
        {"panels",
         "Curves: a panel for each model or machine, or none. By default, one for each model where one chart would be "
         "crowded.",
         "NAME"},
        {"predict", "Curves by context: go on to these tiers as dashed predictions.", "LIST"},
        {"single-trials", "Curves: draw each trial as a small dot."},
        {"size", "Charts: blog (the default), slide or column.", "NAME"},
        {"scale", "PNG: 1, 2 (the default) or 3.", "N"},
        {"theme", "Charts and reports: light (the default) or dark.", "NAME"},
        {"title", "Charts, reports and Markdown grids.", "TEXT"},
        {"subtitle", "Charts and Markdown grids: in place of the automatic one.", "TEXT"},
        {"credit", "Charts and Markdown grids: whose figures or chart it is.", "TEXT"},
        {"footer", "Charts and Markdown grids: short (the default), full or none.", "NAME"},
        {"appendix", "Reports: add the method, every cell and every dropped trial."},
        {"notes", "Reports: a text file to include.", "FILE"},
        {"force", "Replace the file if it exists."},
    });
}

Result<ExportRequest> exportTargetOf(const QCommandLineParser& parser)
{
    const QString output = parser.value("output");
    const QString suffix = QFileInfo(output).suffix().toLower();
    QString name = parser.isSet("format") ? parser.value("format").toLower() : suffix;
    if (name.isEmpty())
        name = parser.isSet("chart") ? "svg" : "csv";
    const auto format = fromName<FileFormat>(name == "htm" ? "html" : name == "markdown" ? "md" : name);
    if (!format)
        return Error{text("Cannot export as .%1.", oneLine(name, 20)),
                     text("Choose from %1.", namesOf<FileFormat>().join(", "))};
    if (fromName<FileFormat>(suffix).value_or(*format) != *format)
        return Error{text("--format is %1, but the file is named .%2.", name, suffix), "Leave --format out."};
    QList<ExportKind> kinds{ExportKind::Report, ExportKind::Chart, ExportKind::Table, ExportKind::Session};
    if (parser.isSet("chart") || parser.isSet("table"))
        kinds = {parser.isSet("chart") ? ExportKind::Chart : ExportKind::Table};
    for (const ExportKind kind : std::as_const(kinds)) {
        if (!formatsOf(kind).contains(*format))
            continue;
        if (kind == ExportKind::Report && *format == FileFormat::Markdown && (suffix.isEmpty() || output == "-"))
            return Error{"A Markdown report has images beside it.",
                         "Name its file with -o report.md, or choose a --table."};
        return ExportRequest{kind, *format};
    }
    QStringList fitting;
    for (const FileFormat one : formatsOf(kinds.first()))
        fitting << nameOf(one);
    return Error{text("A %1 cannot be written as .%2.", parser.isSet("chart") ? "chart" : "table", name),
                 text("Choose from %1.", fitting.join(", "))};
}

Result<ExportRequest> exportRequestOf(const QCommandLineParser& parser)
{
    const auto target = exportTargetOf(parser);
    return target ? ExportOptionReader(parser).read(*target) : target;
}

Result<Figure> figureOfOptions(const QStringList& options)
{
    QCommandLineParser parser;
    declareExportOptions(parser);
    if (!parser.parse(QStringList{"export"} + options))
        return Error{parser.errorText()};
    const auto request = ExportOptionReader(parser).read({ExportKind::Chart, FileFormat::Png});
    return request ? Result<Figure>(request->figure) : request.error();
}

} // namespace twinbench
