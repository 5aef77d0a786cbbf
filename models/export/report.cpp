#include "models/export/report.h"

#include "models/common/text.h"
#include "models/export/report_parts.h"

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
    for (const CompareSide& side : facts.sides) {
        if (const RunRecord run = side.session->runs().value(0); run.startedAt.isValid()) {
            parts << text("%1, %2 %3 UTC", side.name, side.session->isImported() ? "imported, dated" : "measured",
                          run.startedAt.toUTC().toString("yyyy-MM-dd HH:mm"));
        }
    }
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
    if (!notes.isEmpty())
        report.add(ReportText::Kind::Heading, "The analyst's notes");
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

void Report::add(ChartSpec chart)
{
    if (!chart.isEmpty())
        blocks.emplace_back(std::move(chart));
}

QList<const ChartSpec*> Report::charts() const
{
    QList<const ChartSpec*> found;
    for (const ReportBlock& block : blocks) {
        if (const auto* chart = std::get_if<ChartSpec>(&block))
            found << chart;
    }
    return found;
}

Table withoutEmptyColumns(Table table)
{
    for (qsizetype column = table.columns.size() - 1; column > 0; --column) {
        const auto isBlank = [&](const std::vector<Value>& line) {
            return line[column] == Value() || line[column] == Value("");
        };
        if (!std::all_of(table.rows.begin(), table.rows.end(), isBlank))
            continue;
        table.columns.removeAt(column);
        for (std::vector<Value>& line : table.rows)
            line.erase(line.begin() + column);
    }
    return table;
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
    ReportFacts facts{source, source.sides(), rowsOf(source)};
    size_t cells = 0;
    for (const SourceRow& row : std::as_const(facts.rows))
        cells += row.result->cells.size();
    if (cells > mostReportCells)
        return Error{text("The sessions have %1 cells; the limit for a report is %2.", cells, mostReportCells),
                     "Export them as a table."};
    facts.comparisons = source.comparisons(request.margin);

    Report report{request.figure.title.value_or(reportTitle(facts)), reportSubtitle(facts)};
    report.add(Kind::Heading, "Findings");
    report.add(Kind::Bullets, headlineFindings(facts));
    addNotes(report, facts, request.notes);
    for (const auto addPart :
         {addComparison, addResults, addMachines, addHealth, addMethod, addDroppedTrials, addCellList, addRepetition})
        addPart(report, facts);
    const QStringList caveats = caveatsOf(facts);
    report.add(Kind::Heading, "What this does not prove");
    report.add(caveats.isEmpty() ? Kind::Paragraph : Kind::Bullets,
               caveats.isEmpty() ? QStringList{"The evidence raises none of the caveats that Twinbench looks for."}
                                 : caveats);
    return report;
}

} // namespace twinbench
