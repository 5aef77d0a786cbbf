#include "models/export/report.h"

#include "models/common/text.h"
#include "models/export/report_parts.h"

#include <QLocale>
#include <QRegularExpression>

namespace twinbench {
namespace {

QString reportTitle(const ReportFacts& facts)
{
    QStringList names;
    for (const CompareSide& side : facts.sides.mid(1))
        names << side.name;
    if (!names.isEmpty())
        return text("%1 against %2", names.join(", "), facts.sides.first().name);
    const QString name = oneLine(facts.source.sessions.front()->name(), 200);
    return name.isEmpty() ? "Untitled session" : name;
}

QString reportSubtitle(const ReportFacts& facts)
{
    QStringList parts;
    std::map<QDate, QStringList> machinesByDay;
    for (const CompareSide& side : facts.sides) {
        const RunRecord run = side.session->runs().value(0);
        if (side.session->isImported())
            parts << (run.credit.isEmpty() ? "Figures imported from " + oneLine(run.importedFrom, 120)
                                           : "Source: " + oneLine(run.credit));
        else if (run.startedAt.isValid())
            machinesByDay[run.startedAt.toUTC().date()] << side.name;
    }
    for (const auto& [day, machines] : machinesByDay)
        parts << text("Measured on %1, %2", machines.join(" and "), QLocale::c().toString(day, "d MMMM yyyy"));
    parts.removeDuplicates();
    return (parts << "Report by Twinbench " TWINBENCH_VERSION).join(" · ");
}

void addNotes(Report& report, const ReportFacts& facts, const QString& typed)
{
    static const QRegularExpression lineEnd(R"(\r\n?|\n)");
    QStringList notes;
    for (const CompareSide& side : facts.sides) {
        if (const QString note = side.session->note().trimmed(); !note.isEmpty())
            notes << facts.about(side, note);
    }
    if (!facts.source.remains && !typed.trimmed().isEmpty())
        notes << typed.trimmed();
    for (const QString& note : std::as_const(notes))
        report.add(ReportText::Kind::Quote, note.split(lineEnd));
}

} // namespace

void Report::add(ReportText::Kind kind, const QStringList& lines)
{
    if (!lines.join(QString()).isEmpty())
        blocks.emplace_back(ReportText{kind, lines});
}

void Report::add(Table table)
{
    if (!table.rows.empty())
        blocks.emplace_back(std::move(table));
}

void Report::add(Picture picture)
{
    if (const auto* grid = std::get_if<FigureGrid>(&picture)) {
        if (!grid->isEmpty())
            blocks.emplace_back(*grid);
    } else if (const auto* curves = std::get_if<ChartSpec>(&picture); !curves || !curves->isEmpty()) {
        blocks.emplace_back(ReportChart{std::move(picture)});
    }
}

QList<const ReportChart*> Report::charts() const
{
    QList<const ReportChart*> found;
    for (const ReportBlock& block : blocks) {
        if (const auto* chart = std::get_if<ReportChart>(&block))
            found << chart;
    }
    return found;
}

QString ReportChart::title() const
{
    const auto* bars = std::get_if<BarSpec>(&picture);
    return bars ? bars->title : std::get<ChartSpec>(picture).title;
}

QStringList linesBelow(const FigureGrid& grid)
{
    QStringList lines = QStringList{grid.subtitle} + grid.caption.split('\n') + QStringList{grid.credit};
    lines.removeAll(QString());
    return lines;
}

SourceRows ReportFacts::rowsOf(const Session& session) const
{
    SourceRows own = rows;
    own.removeIf([&](const SourceRow& row) { return row.session != &session; });
    return own;
}

QString ReportFacts::about(const CompareSide& side, const QString& sentence) const
{
    return sides.size() > 1 ? side.name + ": " + sentence : sentence;
}

Result<Report> buildReport(const ExportSource& source, const ExportRequest& request)
{
    using Kind = ReportText::Kind;
    if (source.sessions.empty() || source.sessions.size() > mostComparedSessions)
        return Error{text("A report takes 1 to %1 sessions, not %2.", mostComparedSessions, source.sessions.size()),
                     "Name fewer."};
    // A verdict pools all rows, so a comparison keeps them all.
    const auto rows = chosenRows(rowsOf(source), source.hasComparison() ? QStringList() : request.figure.rows);
    if (!rows)
        return rows.error();
    ReportFacts facts{source, source.sides(), *rows};
    size_t cells = 0;
    for (const SourceRow& row : std::as_const(facts.rows))
        cells += row.result->cells.size();
    if (cells > mostReportCells)
        return Error{text("The sessions have %1 cells; the limit for a report is %2.", cells, mostReportCells),
                     "Export them as a table."};
    facts.comparisons = source.comparisons(request.margin);

    Report report{request.figure.title.value_or(reportTitle(facts)), reportSubtitle(facts)};
    addVerdicts(report, facts);
    addAnswers(report, facts);
    addNotes(report, facts, request.notes);
    addComparison(report, facts);
    addModels(report, facts);
    addConditions(report, facts);
    const QStringList caveats = caveatsOf(facts);
    report.add(Kind::Heading, "What this does not prove");
    report.add(caveats.isEmpty() ? Kind::Paragraph : Kind::Bullets,
               caveats.isEmpty() ? QStringList{"The evidence raises none of the caveats that Twinbench looks for."}
                                 : caveats);
    if (request.appendix) {
        for (const auto addPart : {addAllRatios, addAllFigures, addMachines, addHealth, addMethod, addDroppedTrials,
                                   addCellList, addRepetition})
            addPart(report, facts);
    }
    return report;
}

} // namespace twinbench
