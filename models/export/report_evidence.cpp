#include "models/common/json.h"
#include "models/common/text.h"
#include "models/compare/contract_verdict.h"
#include "models/export/report_parts.h"
#include "models/plan/plan_json.h"
#include "models/plan/spelling.h"
#include "models/views/wording.h"

#include <set>

namespace twinbench {
namespace {

Value wordsOrUnknown(const QString& words)
{
    return words.isEmpty() ? Value() : Value(words);
}

QString cellInTable(const CellKey& cell)
{
    return text("%1, %2%3", tierText(cell.context), modeName(cell.mode),
                cell.concurrency > 1 ? ", " + counted(cell.concurrency, streamNoun(cell.mode)) : QString());
}

QString reasonsOf(const Findings& findings)
{
    QStringList reasons;
    for (const Finding& finding : findings) {
        if (infoOf(finding.code).effect != Status::Accepted)
            reasons << text("%1: %2", headingOf(finding.code), oneLine(finding.detail));
    }
    return reasons.join(' ');
}

QString trialName(const TrialRecord& trial)
{
    return trialNumberText(trial) + (trial.attempt > 1 ? text(", attempt %1", trial.attempt) : QString()) +
           (trial.cell.concurrency > 1 ? text(", stream %1", trial.stream) : QString());
}

/// A line for each field, and for each row or server: short enough to print, and still the same JSON.
QStringList compactLines(const Json& json)
{
    QStringList fields;
    for (const auto& field : json.items()) {
        const Json& value = field.value();
        const auto named = [](const std::string& key) { return QString::fromUtf8(dumpJson(key)) + ": "; };
        QStringList items;
        for (const auto& item : value.items())
            items << (value.is_object() ? named(item.key()) : QString()) + QString::fromUtf8(dumpJson(item.value()));
        const bool spreads = (field.key() == "rows" || field.key() == "servers") && !items.isEmpty();
        fields << "  " + named(field.key()) +
                      (spreads ? text(value.is_array() ? "[\n    %1\n  ]" : "{\n    %1\n  }", items.join(",\n    "))
                               : QString::fromUtf8(dumpJson(value)));
    }
    return text("{\n%1\n}", fields.join(",\n")).split('\n');
}

void addPlanOf(Report& report, const ReportFacts& facts, const CompareSide& side, const QString& file)
{
    using Kind = ReportText::Kind;
    const Session& session = *side.session;
    const Contract contract = contractOf(session);
    if (session.isImported() || contract.rows.isEmpty()) {
        report.add(Kind::Paragraph,
                   facts.about(side, "Twinbench ran no plan for this session, so it has none to repeat."));
    } else if (session.runs().value(0).anonymized && session.plan().tune) {
        report.add(Kind::Paragraph,
                   facts.about(side, "Servers and paths were removed, so this search cannot be repeated from here."));
    } else if (session.runs().value(0).anonymized) {
        report.add(
            Kind::Paragraph,
            facts.about(side,
                        text("Servers and paths were removed, so this is the plan's contract. Save it as contract-%1. "
                             "The first command asks for your model for each row.",
                             file)));
        report.add(Kind::Code, {text("twinbench contract contract-%1 -o %1", file), "twinbench run " + file});
        report.add(Kind::Code, compactLines(parseJson(serializeContract(contract))));
    } else {
        report.add(Kind::Paragraph,
                   facts.about(side, text("Save the plan as %1 and run it. Its contract has the fingerprint %2.", file,
                                          contract.fingerprint())));
        report.add(Kind::Code, "twinbench run " + file);
        report.add(Kind::Code, compactLines(planToJson(session.plan())));
    }
}

} // namespace

void addMachines(Report& report, const ReportFacts& facts)
{
    Table machines{
        "Machines", {"Machine", "Chip", "CPU cores", "GPU cores", "Memory", "System", "Power mode"}, {}, {"Memory"}};
    for (const CompareSide& side : facts.sides) {
        const MachineIdentity machine = side.session->machine();
        machines.rows.push_back({side.name, wordsOrUnknown(machine.chip), machine.cores, machine.gpuCores,
                                 wordsOrUnknown(memoryText(machine)), wordsOrUnknown(machine.os),
                                 wordsOrUnknown(machine.powerMode)});
    }
    Table servers{
        "Servers", {"Row", "Server", "Weights", "Context window", "Slots", "Prompts sent as"}, {}, {"Weights"}};
    for (const SourceRow& row : facts.rows) {
        // A plain table has the dialect "table", which names no server.
        if (!row.result->visit || row.result->visit->server.dialect == "table")
            continue;
        const ServerRecord& server = row.result->visit->server;
        const auto& cells = row.result->cells;
        const auto tried =
            std::find_if(cells.begin(), cells.end(), [](const CellResult& cell) { return !cell.rounds.empty(); });
        servers.rows.push_back({row.title(), serverText(server),
                                server.weightsBytes ? Value(sizeText(server.weightsBytes)) : Value(),
                                server.contextLimit, server.slotCount,
                                tried == cells.end() ? Value() : nameOf(tried->rounds.front().first().promptKind)});
    }
    report.add(ReportText::Kind::Heading, "Appendix: machines and servers");
    report.add(withoutEmptyColumns(std::move(machines)));
    report.add(withoutEmptyColumns(std::move(servers)));
}

void addDroppedTrials(Report& report, const ReportFacts& facts)
{
    Table dropped{{}, {"Row", "Cell", "Trial", "Status", "Reason"}};
    Table failedPreparation{"Warm-up and other preparatory requests that failed, which are not trials",
                            {"Row", "Cell", "Reason"}};
    std::set<FindingCode> codes;
    for (const SourceRow& row : facts.rows) {
        for (const CellResult& cell : row.result->cells) {
            for (const RoundResult& round : cell.rounds) {
                for (const TrialResult& trial : round.streams) {
                    if (trial.status != Status::Accepted)
                        dropped.rows.push_back({row.title(), cellInTable(cell.key), trialName(*trial.record),
                                                nameOf(trial.status), reasonsOf(trial.findings)});
                }
            }
            if (cell.skip) {
                const Status status =
                    infoOf(cell.skip->code).effect == Status::Failed ? Status::Failed : Status::Skipped;
                dropped.rows.push_back({row.title(), cellInTable(cell.key), "all", nameOf(status),
                                        text("%1: %2", headingOf(cell.skip->code), oneLine(cell.skip->detail))});
            }
            for (const Finding& finding : cell.origin == Origin::Imported ? Findings() : cell.findings)
                codes.insert(finding.code);
        }
        for (const RoundResult& round : row.result->preparation) {
            if (round.status == Status::Failed)
                failedPreparation.rows.push_back(
                    {row.title(), cellInTable(round.first().cell), reasonsOf(round.findings())});
        }
    }
    Table meanings{"What the warnings mean", {"Warning", "Its trials are", "Likely cause", "Next step"}};
    for (const FindingCode code : codes) {
        const CodeInfo info = infoOf(code);
        meanings.rows.push_back({headingOf(code), nameOf(info.effect), info.likelyCause, info.nextStep});
    }
    report.add(ReportText::Kind::Heading, "Appendix: trials that do not count");
    if (dropped.rows.empty())
        report.add(ReportText::Kind::Paragraph, "No trial was excluded, failed or skipped.");
    report.add(std::move(dropped));
    report.add(std::move(failedPreparation));
    report.add(std::move(meanings));
}

void addRepetition(Report& report, const ReportFacts& facts)
{
    report.add(ReportText::Kind::Heading, "Appendix: how to repeat it");
    QHash<QByteArray, QString> shown;
    for (const CompareSide& side : facts.sides) {
        const QByteArray plan = serializePlan(side.session->plan());
        if (shown.contains(plan) && !side.session->isImported()) {
            report.add(ReportText::Kind::Paragraph, text("%1 ran the same plan as %2.", side.name, shown[plan]));
            continue;
        }
        addPlanOf(report, facts, side, shown.isEmpty() ? "plan.json" : text("plan-%1.json", shown.size() + 1));
        shown[plan] = side.name;
    }
    if (facts.sides.size() > 1)
        report.add(ReportText::Kind::Paragraph, "Then name both sessions, the baseline first: twinbench compare A B.");
}

} // namespace twinbench
