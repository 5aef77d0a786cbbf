#include "models/common/text.h"
#include "models/export/report_parts.h"
#include "models/health/diagnosis.h"
#include "models/health/reference.h"
#include "models/plan/reference_model.h"
#include "models/views/pass_words.h"
#include "models/views/warnings.h"

#include <algorithm>
#include <set>

namespace twinbench {
namespace {

/// For each caveat, how many of one session's cells it applies to.
struct Doubts {
    int measured = 0;
    int lacking = 0;
    int imported = 0;
    int singleTrial = 0;
    int cacheUnproven = 0;
    int trafficUnchecked = 0;
    int synthetic = 0;
    int referenceModel = 0;
    int scored = 0;

    void count(const RowResult& row, const CellResult& cell);
    QString share(int cells) const
    {
        return cells < measured ? text("%1 of %2 cells", cells, measured)
               : cells == 1     ? "the one cell"
                                : text("all %1 cells", cells);
    }
};

void Doubts::count(const RowResult& row, const CellResult& cell)
{
    if (cell.roundsAccepted == 0) {
        ++(cell.agreement ? scored : hasFigures(cell) ? imported : lacking);
        return;
    }
    const auto isUnchecked = [](const RoundResult& round) {
        return round.status == Status::Accepted && !round.streams.front().trafficChecked;
    };
    ++measured;
    singleTrial += cell.roundsAccepted == 1;
    cacheUnproven += cell.cacheProof == CacheProof::None;
    trafficUnchecked += std::any_of(cell.rounds.begin(), cell.rounds.end(), isUnchecked);
    synthetic += cell.visit->run.promptFileHash.isEmpty() &&
                 std::ranges::none_of(cell.rounds,
                                      [](const RoundResult& round) { return round.first().textNumber.has_value(); });
    referenceModel += row.spec.id.startsWith(referencePrefix);
}

/// Without the causes that have a caveat of their own.
QStringList warningCaveats(const Session& session)
{
    QStringList caveats;
    for (const Warning& warning : warningsOf(session)) {
        // A reader asks why a cell is empty, or how much of a model ran on the CPU.
        const bool needsDetail = warning.code == FindingCode::TooBig || warning.code == FindingCode::OnCpu;
        if (warning.code != FindingCode::CacheUnproven && warning.code != FindingCode::Speculative &&
            warning.code != FindingCode::MachineSuspect)
            caveats << text("%1. %2 %3", warning.heading, warning.extent, needsDetail ? warning.example : QString())
                           .trimmed();
    }
    return caveats;
}

/// A reader must learn that trials were picked out, also from a report without its appendix.
QString exclusionCaveat(const Session& session)
{
    QStringList reasons;
    for (const auto& [number, annotation] : session.annotations()) {
        if (annotation.kind == AnnotationKind::Exclude)
            reasons << text("“%1”", oneLine(annotation.text, 120));
    }
    const qsizetype count = reasons.size();
    reasons.removeDuplicates();
    return count == 0 ? QString()
                      : text("Trials left out by hand. The analyst excluded %1: %2.", counted(count, "trial"),
                             oneLine(reasons.join(", "), 600));
}

QString healthCaveat(const Session& session)
{
    const ProbeRecord* probe = mostRelevantProbe(session.machineLog());
    if (!probe)
        return "Unchecked hardware. No check shows that the machine ran at its usual speed.";
    const Health verdict = verdictOf(*probe);
    if (verdict == Health::NoReference)
        return "No reference for the hardware. It was checked, but there was no twin and no earlier check to hold it "
               "against.";
    return isFine(verdict) ? QString()
                           : text("Unhealthy machine. A hardware check said “%1”, so the figures may not be those of a "
                                  "sound machine.",
                                  nameOf(verdict));
}

QStringList sessionCaveats(const Session& session, const SourceRows& rows)
{
    Doubts doubts;
    for (const SourceRow& row : rows) {
        for (const CellResult& cell : row.result->cells)
            doubts.count(*row.result, cell);
    }
    if (doubts.measured + doubts.imported + doubts.scored == 0)
        return QStringList{"Anything about speed: no trial was accepted."} + warningCaveats(session);
    QStringList caveats;
    const auto raise = [&](int cells, const char* pattern) {
        if (cells > 0)
            caveats << text(pattern, doubts.share(cells));
    };
    if (doubts.scored > 0)
        caveats << "Skill at tasks. Quality is closeness to the reference on these passages. A quant that is close can "
                   "still fail where the reference succeeds, and other text gives other figures.";
    if (doubts.imported > 0)
        caveats << text("Imported figures. Twinbench did not see %1 being measured, so it cannot vouch for the state "
                        "of the cache or the machine, and the source's own definitions apply.",
                        counted(doubts.imported, "cell"));
    raise(doubts.singleTrial, "Single trials. One accepted trial stands behind %1, so there is no interval, and "
                              "nothing shows that the figure repeats.");
    raise(doubts.cacheUnproven, "Unproven cache. For %1, nothing shows how much of the prompt came from the server's "
                                "cache. A hit would make prefill look faster than it is.");
    raise(doubts.trafficUnchecked,
          "Other clients. For %1, the server could not show whether it was serving someone else too.");
    raise(doubts.synthetic, "Random prompts. The prompts of %1 were random words. They say nothing of the quality of a "
                            "reply, and a mixture of experts or a draft model can run at another speed on real text.");
    raise(doubts.referenceModel, "Reference model. A model of random weights was used for %1: the timing is real, but "
                                 "it is not that of any model in use.");
    caveats << warningCaveats(session) << exclusionCaveat(session);
    if (doubts.lacking > 0 && !session.isImported())
        caveats << text("Missing cells. There is no figure for %1, and the others say nothing of those.",
                        counted(doubts.lacking, "cell"));
    if (doubts.measured > 0 && session.machineLog().host.isEmpty())
        caveats << "Unwatched machine. The session has no readings of its load, memory or temperature.";
    if (doubts.measured > 0)
        caveats << healthCaveat(session);
    caveats.removeAll(QString());
    return caveats;
}

QString speculationCaveat(const SourceRows& rows)
{
    QStringList speculating;
    bool anyPlain = false;
    for (const SourceRow& row : rows) {
        const auto& cells = row.result->cells;
        if (std::any_of(cells.begin(), cells.end(),
                        [](const CellResult& cell) { return hasCode(marksOf(cell), FindingCode::Speculative); }))
            speculating << row.title();
        else
            anyPlain |= std::any_of(cells.begin(), cells.end(), hasFigures);
    }
    // A search tries it on purpose, and its answer says what it depends on.
    if (speculating.isEmpty() || rows.first().session->plan().tune)
        return {};
    if (!anyPlain)
        return "Speculation. Every row had a draft model at work, so decode depends on the text, and is not the "
               "model's own speed.";
    return text("Speculation on one side. A draft model was at work for %1 and not for the other rows, so a gap in "
                "decode is a serving result, not a faster kernel.",
                oneLine(speculating.join(", "), 400));
}

QString passCaveat(const SourceRows& rows)
{
    const QList<const RowResult*> results = resultsOf(rows);
    const std::vector<const RowResult*> all(results.begin(), results.end());
    if (firstStepSentence(all).isEmpty())
        return {};
    return text("Sums of steps. A pass sends no deep prompt whole, and its deepest steps come when the machine is "
                "warmest. %1 %2",
                crossCheckSentence(all), firstStepSentence(all));
}

QString serversCaveat(const SourceRows& rows)
{
    QStringList servers;
    for (const SourceRow& row : rows) {
        if (std::any_of(row.result->cells.begin(), row.result->cells.end(), hasFigures))
            servers << (row.session->isImported() ? row.result->serverName() : serverText(row.result->visit->server));
    }
    servers.removeDuplicates();
    return servers.size() < 2 ? QString()
                              : text("Differing servers or versions. The rows ran on %1, so a gap between rows is not "
                                     "the model's alone.",
                                     oneLine(servers.join(", "), 400));
}

QString differencesCaveat(const SessionComparison& comparison)
{
    QStringList clauses;
    for (const SideDifference& one : comparison.differences) {
        if (one.affectsSpeed && one.what != "speculation")
            clauses << text("%1 (%2 against %3)", one.what, oneLine(one.b, 60), oneLine(one.a, 60));
    }
    return clauses.isEmpty() ? QString()
                             : text("Differing hardware, versions or settings. %1 differs from %2 in %3. Any of these "
                                    "could explain a gap by itself.",
                                    comparison.nameB, comparison.nameA, oneLine(clauses.join(", "), 800));
}

} // namespace

QStringList caveatsOf(const ReportFacts& facts)
{
    QStringList caveats;
    for (const SessionComparison& comparison : facts.comparisons)
        caveats << differencesCaveat(comparison);
    caveats << passCaveat(facts.rows) << speculationCaveat(facts.rows)
            << (facts.comparisons.empty() ? serversCaveat(facts.rows) : QString());
    // A caveat that is the same for several sessions is listed once.
    QStringList sentences;
    QHash<QString, QStringList> holders;
    for (qsizetype index = 0; index < facts.sides.size(); ++index) {
        const CompareSide& side = facts.sides[index];
        QStringList own = sessionCaveats(*side.session, facts.rowsOf(*side.session));
        if (const QString damage = facts.source.damage.value(index); !damage.isEmpty())
            own << "Damaged file. " + damage;
        for (const QString& sentence : std::as_const(own))
            holders[sentence] << side.name;
        sentences << own;
    }
    sentences.removeDuplicates();
    for (const QString& sentence : std::as_const(sentences))
        caveats << (facts.sides.size() > 1 ? text("%1 (%2)", sentence, holders[sentence].join(", ")) : sentence);
    caveats.removeAll(QString());
    return caveats;
}

} // namespace twinbench
