#include "models/common/text.h"
#include "models/compare/contract_verdict.h"
#include "models/export/report_parts.h"
#include "models/views/play_words.h"
#include "models/views/probe_tables.h"

namespace twinbench {
namespace {

QString coverageSentence(const Session& session, const SourceRows& rows)
{
    int cells = 0;
    int withFigures = 0;
    int accepted = 0;
    int dropped = 0;
    int skipped = 0;
    qint64 passages = 0;
    for (const SourceRow& row : rows) {
        for (const CellResult& cell : row.result->cells) {
            ++cells;
            withFigures += hasFigures(cell) ? 1 : 0;
            accepted += cell.roundsAccepted;
            dropped += cell.roundsDropped;
            skipped += cell.skip ? 1 : 0;
            passages += cell.agreement ? cell.agreement->passages : 0;
        }
    }
    if (session.isImported()) {
        return text("%1 imported from %2; Twinbench measured none.", counted(withFigures, "cell"),
                    session.runs().first().importedFrom);
    }
    QStringList losses;
    if (dropped > 0)
        losses << counted(dropped, "trial") + " excluded or failed";
    if (skipped > 0)
        losses << counted(skipped, "cell") + " skipped";
    if (withFigures == 0) {
        return losses.isEmpty() ? "Nothing was measured: the session holds no trial, so this report has no figure."
                                : text("No trial was accepted, so this report has no figure: %1.", losses.join(", "));
    }
    const bool finished = session.end() && session.end()->reason == RunEnd::Finished;
    const QString length =
        (session.plan().modes.contains(Mode::OnePass) ? "up to " : "") + counted(session.plan().outputTokens, "token");
    QString source = session.plan().playsConversations()
                         ? counted(accepted, "accepted play")
                         : text("%1 with replies of %2", counted(accepted, "accepted trial"), length);
    if (passages > 0)
        source = (accepted > 0 ? source + ", and " : QString()) + counted(passages, "scored passage");
    return text("Figures for %1 of %2, from %3%4.%5", withFigures, counted(cells, "cell"), source,
                losses.isEmpty() ? QString() : "; " + losses.join(", "),
                finished ? "" : " The run did not reach the end of its plan.");
}

/// "Apple M3 Ultra, 512 GB, macOS 26.3; served by llama-server b6500." Empty if none of that is known.
QString equipmentSentence(const Session& session, const SourceRows& rows)
{
    const MachineIdentity machine = session.machine();
    QStringList hardware{oneLine(machine.chip, 80), memoryText(machine), oneLine(machine.os, 80)};
    hardware.removeAll(QString());
    QStringList servers;
    for (const SourceRow& row : session.isImported() ? SourceRows() : rows) {
        if (row.result->visit)
            servers << serverText(row.result->visit->server);
    }
    servers.removeDuplicates();
    QStringList parts{hardware.join(", "), servers.isEmpty() ? QString() : "served by " + oneLine(servers.join(", "))};
    parts.removeAll(QString());
    return parts.isEmpty() ? QString() : capitalized(parts.join("; ")) + '.';
}

} // namespace

void addVerdicts(Report& report, const ReportFacts& facts)
{
    using Kind = ReportText::Kind;
    for (const CompareSide& side : facts.sides) {
        if (!sessionAilment(*side.session).isEmpty())
            report.add(Kind::Paragraph,
                       facts.about(side, "The hardware check said " + sessionHealthText(*side.session)));
    }
    for (const SessionComparison& comparison : facts.comparisons) {
        const QString lead = comparison.headline.section(". ", 0, 0, QString::SectionIncludeTrailingSep);
        report.add(Kind::Lead, lead.trimmed());
        report.add(Kind::Paragraph, comparison.headline.mid(lead.size()));
        report.add(Kind::Paragraph, comparison.hint ? hintText(*comparison.hint) : QString());
    }
}

void addConditions(Report& report, const ReportFacts& facts)
{
    QStringList lines;
    bool anyMeasured = false;
    for (const CompareSide& side : facts.sides) {
        const SourceRows rows = facts.rowsOf(*side.session);
        lines << facts.about(
            side,
            text("%1 %2", equipmentSentence(*side.session, rows), coverageSentence(*side.session, rows)).trimmed());
        anyMeasured |= !side.session->isImported() && !side.session->plan().tune && !rowsByModel(rows).isEmpty() &&
                       side.session->plan().modes != QList{Mode::Quality};
    }
    for (const SessionComparison& comparison : facts.comparisons)
        lines << comparison.contract.inPlainWords;
    if (const Session& first = *facts.sides.first().session; facts.comparisons.empty() && agreedContract(first))
        lines << contractVerdict(first).sentence;
    if (anyMeasured) {
        lines
            << "Each figure is the median of its accepted trials, timed by the client. Time to first token (TTFT) runs "
               "from sending the request to the first token, and decode speed from there to the last. 4K is a prompt "
               "of 4,096 tokens.";
    }
    if (std::ranges::any_of(facts.rows, [](const SourceRow& row) { return !row.result->steps.empty(); }))
        lines << text("One pass differs. %1", modeInfo(Mode::OnePass).definition);
    for (const CompareSide& side : facts.sides) {
        if (side.session->plan().tune) {
            lines << "Settings were searched in launches that took turns with the baseline's, and timed by the client. "
                     "Only the likeliest was "
                     "then "
                     "held against the baseline on fresh launches and prompts, and only that figure has an interval.";
        }
        if (const Plan& plan = side.session->plan(); plan.playsConversations())
            lines << text("%1 %2", modeInfo(plan.modes.first()).definition, historySentence(plan));
        else if (plan.scoresQuality() && !side.session->isImported())
            lines << text("%1 Its intervals are over passages, of %2.", modeInfo(Mode::Quality).definition,
                          plan.promptFile.isEmpty() ? "short starts that the reference continued"
                                                    : "the analyst's own text");
    }
    lines.removeDuplicates();
    lines.removeAll(QString());
    report.add(ReportText::Kind::Heading, "Where the figures come from");
    report.add(lines.size() > 1 ? ReportText::Kind::Bullets : ReportText::Kind::Paragraph, lines);
}

} // namespace twinbench
