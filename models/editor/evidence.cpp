#include "models/editor/evidence.h"

#include "models/analysis/imported_cells.h"
#include "models/common/text.h"
#include "models/editor/play_evidence.h"
#include "models/editor/quality_evidence.h"
#include "models/editor/readiness.h"
#include "models/editor/typed_fields.h"
#include "models/plan/quality_plan.h"
#include "models/plan/spelling.h"
#include "models/quality/starts.h"
#include "models/views/explanation.h"
#include "models/views/figure_text.h"
#include "models/views/pass_words.h"
#include "models/views/predicted_views.h"
#include "models/views/provenance.h"
#include "models/views/quality_words.h"
#include "models/views/session_tables.h"
#include "models/views/warnings.h"
#include "models/views/wording.h"

#include <algorithm>

namespace twinbench {
namespace {

using Tone = Sentence::Tone;
using Sentences = QList<Sentence>;

std::vector<const TrialResult*> acceptedTrials(const CellResult& cell)
{
    std::vector<const TrialResult*> trials;
    for (const RoundResult& round : cell.rounds) {
        for (const TrialResult& stream : round.streams) {
            if (stream.status == Status::Accepted)
                trials.push_back(&stream);
        }
    }
    return trials;
}

/// "1,024", or "1,020 to 1,031"; empty if no trial has the count.
QString countRange(const std::vector<const TrialResult*>& trials, std::optional<int> TrialFigures::*member)
{
    std::vector<int> counts;
    for (const TrialResult* trial : trials) {
        if (trial->figures.*member)
            counts.push_back(*(trial->figures.*member));
    }
    if (counts.empty())
        return {};
    const auto [least, most] = std::minmax_element(counts.begin(), counts.end());
    return *least == *most ? grouped(*least) : text("%1 to %2", *least, *most);
}

Sentence cacheSentence(const CellResult& cell, const std::vector<const TrialResult*>& trials)
{
    const QString cached = countRange(trials, &TrialFigures::cachedTokens);
    const QString prompt = countRange(trials, &TrialFigures::promptTokens);
    const QString share = plays(cell.key.mode) ? "In each turn, " + cached
                          : prompt.isEmpty()   ? cached
                                               : text("%1 of %2", cached, prompt);
    switch (cell.cacheProof) {
    case CacheProof::Counter:
        return {Tone::Proven, text("%1 prompt tokens came from the cache, says the server's counter. The counter was "
                                   "seen to work on a repeated prompt.",
                                   share)};
    case CacheProof::Log:
        return {Tone::Proven, text("%1 prompt tokens came from the cache, says the server's log.", share)};
    case CacheProof::FreshLoad:
        return {Tone::Proven, "The model had just been loaded, so its cache was empty."};
    case CacheProof::None:
        break;
    }
    return {Tone::Unknown, headingOf(FindingCode::CacheUnproven) + '.'};
}

Sentences proofSentences(const CellResult& cell)
{
    const auto trials = acceptedTrials(cell);
    if (trials.empty())
        return {};
    Sentences sentences{{Tone::Heading, "What was checked"}, cacheSentence(cell, trials)};
    if (cell.cacheProof == CacheProof::None)
        sentences << Sentence{Tone::Aside, infoOf(FindingCode::CacheUnproven).nextStep};
    const auto unchecked =
        std::count_if(trials.begin(), trials.end(), [](auto* trial) { return !trial->trafficChecked; });
    if (unchecked == 0)
        sentences << Sentence{Tone::Proven, "The server did no one else's work during the accepted trials."};
    else if (unchecked == std::ssize(trials))
        sentences << Sentence{Tone::Unknown, "The server could not show whether it served anyone else."};
    else
        sentences << Sentence{Tone::Unknown,
                              text("In %1 of %2 trials, the server could not show whether it served anyone else.",
                                   unchecked, trials.size())};
    if (!startsCold(cell.key.mode))
        return sentences;
    QStringList shares;
    for (const TrialResult* trial : trials) {
        if (trial->record->residentShare && trial->record->stream == 1)
            shares << wholePercentText(*trial->record->residentShare);
    }
    return sentences
           << (shares.isEmpty()
                   ? Sentence{Tone::Unknown, "Nothing shows whether the weights came from disk or from memory."}
                   : Sentence{Tone::Proven,
                              text("Share of the weights that the system still had in memory before each start: %1.",
                                   shares.join(", "))});
}

/// An unproven cache is left to the section on what was checked.
Sentences warningSentences(const Findings& findings)
{
    Sentences sentences;
    for (const Finding& finding : findings) {
        if (finding.code == FindingCode::CacheUnproven)
            continue;
        const CodeInfo info = infoOf(finding.code);
        sentences << Sentence{info.effect == Status::Failed ? Tone::Bad : Tone::Warning, headingOf(finding.code)}
                  << Sentence{Tone::Aside, finding.detail.left(2000)}
                  << Sentence{Tone::Aside, text("%1 %2", info.likelyCause, info.nextStep)};
    }
    return sentences;
}

Sentences underHeading(const QString& heading, const Sentences& sentences)
{
    return sentences.isEmpty() ? sentences : Sentences{{Tone::Heading, heading}} + sentences;
}

/// The figure with its interval, then what the server's own timer made of it.
Sentences figureLines(const CellResult& cell, Metric metric)
{
    const QString interval = intervalText(cell, metric);
    Sentences lines{
        {Tone::Figure, text("%1\t%2\t%3", metricName(metric), figureTextWithUnit(cell, metric), interval).trimmed()}};
    if (const auto timer = metricInfo(metric).byServerTimer; timer && hasFigure(cell, *timer))
        lines << Sentence{Tone::Aside, text("%1 by the server's timer", figureText(cell, *timer))};
    return lines;
}

Sentences figureSentences(const CellResult& cell)
{
    Sentences sentences;
    // The weights are listed with the server, and a server's own timer right below the figure that it checks.
    QList<Metric> shownElsewhere{Metric::Weights};
    for (const Metric figure : allMetrics()) {
        if (const auto timer = metricInfo(figure).byServerTimer)
            shownElsewhere << *timer;
    }
    for (const Metric figure : allMetrics()) {
        const bool repeatsAnother = metricInfo(figure).needsStreams && cell.key.concurrency == 1;
        if (hasFigure(cell, figure) && !shownElsewhere.contains(figure) && !repeatsAnother)
            sentences << figureLines(cell, figure);
    }
    if (cell.queued)
        sentences << Sentence{Tone::Plain,
                              "Streams queued: some got their first token only after others had finished."};
    if (cell.roundsAccepted > 0 && cell.key.mode == Mode::Agent)
        sentences << Sentence{Tone::Plain, "TTFT, decode and total time are those of the median turn."};
    if (cell.roundsAccepted > 0) {
        sentences << Sentence{
            Tone::Plain, cell.roundsAccepted == 1 ? text("One %1 gives no interval.", trialNoun(cell.key.mode))
                         : cell.launches > 1
                             ? text("Medians, with 95% intervals across %1.", counted(cell.launches, "launch"))
                             : "Medians, with 95% intervals within one launch. Another launch may differ by more."};
    }
    return sentences;
}

Sentences kindSentences(const CellResult& cell)
{
    Sentences lines;
    for (const auto& [kind, agreement] : agreementByKind(cell)) {
        const CellResult part{.top1 = agreement.top1};
        lines << Sentence{Tone::Figure, text("%1\t%2\t%3", capitalized(textKindName(kind)),
                                             figureTextWithUnit(part, Metric::Top1), intervalText(part, Metric::Top1))
                                            .trimmed()};
    }
    return lines.size() > 1 ? lines : Sentences();
}

Sentences serverSentences(const Visit& visit, const QString& url)
{
    const ServerRecord& server = visit.server;
    QStringList facts{serverText(server)};
    if (!url.isEmpty())
        facts.first() += " at " + url;
    if (server.contextLimit)
        facts << text("context window of %1 tokens", *server.contextLimit);
    if (server.slotCount)
        facts << counted(*server.slotCount, "slot");
    if (server.weightsBytes)
        facts << sizeText(server.weightsBytes) + " of weights";
    if (server.offload.gpuLayers > 0 && server.offload.layers)
        facts << text("%1 of %2 layers on the GPU", *server.offload.gpuLayers, *server.offload.layers);
    Sentences sentences{{Tone::Heading, "Server"}, {Tone::Plain, facts.join(", ") + '.'}};
    if (!server.arguments.isEmpty())
        sentences << Sentence{Tone::Aside, argumentsText(server.arguments)};
    if (!server.settings.isEmpty())
        sentences << Sentence{Tone::Aside, "Settings: " + pairsText(server.settings)};
    return sentences;
}

/// "2", or "2, launch 3, stream 4, try 2".
QString trialTitle(const TrialRecord& trial, bool namesLaunch)
{
    return grouped(trial.trial) + (namesLaunch ? text(", launch %1", trial.launch()) : QString()) +
           (trial.cell.concurrency > 1 ? text(", %1 %2", streamNoun(trial.cell.mode), trial.stream) : QString()) +
           (trial.turn ? text(", turn %1", trial.turn->number) : QString()) +
           (trial.attempt > 1 ? text(", try %1", trial.attempt) : QString());
}

Sentences trialSentences(const TrialResult& trial, bool namesLaunch)
{
    const TrialFigures& figures = trial.figures;
    Sentences sentences{{Tone::Heading, text("%1 %2: %3", trial.record->turn ? "Play" : "Trial",
                                             trialTitle(*trial.record, namesLaunch), nameOf(trial.status))}};
    for (const Metric metric : {Metric::Ttft, Metric::Prefill, Metric::Decode}) {
        const MetricInfo& info = metricInfo(metric);
        if (!(figures.*info.ofTrial))
            continue;
        sentences << Sentence{Tone::Figure, metricName(metric) + '\t' + metricText(metric, figures.*info.ofTrial)};
        if (const auto own = info.byServerTimer ? figures.*metricInfo(*info.byServerTimer).ofTrial : std::nullopt)
            sentences << Sentence{Tone::Aside, text("%1 by the server's timer", *own)};
    }
    for (const auto& [name, tokens] : {std::pair("Prompt", figures.promptTokens),
                                       {"From the cache", figures.cachedTokens},
                                       {"Reply", figures.outputTokens}}) {
        if (tokens)
            sentences << Sentence{Tone::Figure, text("%1\t%2", name, counted(*tokens, "token"))};
    }
    const QString sentAt = trial.record->startedAt.toLocalTime().toString("d MMM, HH:mm:ss");
    sentences << Sentence{
        Tone::Aside,
        trial.record->turn ? text("Sent %1.", sentAt)
        : trial.record->isStepOfPass() && cacheExpectationOf(*trial.record).isReplay()
            ? text("Sent %1, as a step that waited %2 itself.", sentAt, durationText(toMs(trial.timing.firstUs)))
            : text("Sent %1. Its prompt can be made again from the salt %2.", sentAt, saltText(trial.record->salt))};
    return sentences + warningSentences(trial.findings);
}

/// Few enough columns for a narrow panel. Selecting a trial shows the rest.
void listTrials(Evidence& evidence, const CellResult& cell, bool namesLaunch)
{
    evidence.trials = {
        "Trials", {plays(cell.key.mode) ? "Play" : "Trial", "TTFT", "Decode", "Status"}, {}, {"TTFT", "Decode"}};
    for (const RoundResult& round : cell.rounds) {
        for (const TrialResult& trial : round.streams) {
            evidence.trials.rows.push_back({trialTitle(*trial.record, namesLaunch), durationText(trial.figures.ttftMs),
                                            trial.figures.decodeTps, nameOf(trial.status)});
            evidence.trialNumbers << trial.number;
        }
    }
}

Sentence unmeasuredSentence(const SweepDocument& document, const RowSpec& row, int tier)
{
    const Plan& plan = document.plan();
    const QMap<int, Obstacle> obstacles = obstaclesOf(plan, row, document.slice().mode, document.catalogue());
    if (scores(document.slice().mode) && plan.scoresQuality() && !obstacles.contains(tier) &&
        scoredTiersOf(plan, row).contains(tier))
        return {Tone::Plain, text("Not scored yet. It is to have %1.", counted(passageCount(plan, tier), "passage"))};
    if (!plan.row(row.key) || !plan.tiersOf(row).contains(tier))
        return {Tone::Plain, "Not ticked, so it is not measured."};
    if (obstacles.contains(tier))
        return {Tone::Warning, obstacles[tier].error.message()};
    const int launches = plan.launchesOf(row, tier);
    if (plan.playsConversations())
        return {Tone::Plain, "No play has been finished yet."};
    return {Tone::Plain, text("Not measured yet. It is to have %1 of %2 output tokens%3.",
                              counted(plan.trialsOf(row, tier), "trial"), plan.outputTokens,
                              launches > 1 ? text(" in each of %1 launches", launches) : QString())};
}

Sentences sectionOf(const QString& heading, const QStringList& lines)
{
    Sentences sentences;
    for (const QString& line : lines) {
        if (!line.isEmpty())
            sentences << Sentence{Tone::Plain, line};
    }
    return underHeading(heading, sentences);
}

Sentences passSentences(const RowResult& row, const CellKey& key)
{
    if (!climbs(key.mode))
        return {};
    QStringList lines{crossCheckSentence({&row}), firstStepSentence({&row})};
    if (!lines.last().isEmpty())
        lines.prepend("TTFT is the sum of the steps' prefill times, and the overhead of one request.");
    for (const NamedCliff& cliff : namedCliffsOf({&row}))
        lines << capitalized(cliff.clause) + '.';
    return sectionOf("The pass", lines);
}

/// The prediction of a cell that lacks figures, and why any cell is as fast as it is.
Sentences curveSentences(const SweepDocument& document, const RowSpec& row, const CellKey& key)
{
    if (!isCurveCell(key))
        return {};
    const Predictor predictor(document.session());
    const CellResult* cell = document.cell(key);
    Prediction predicted = predictor.at(row, document.labelOf(row), key.context);
    if (cell && cell->decodeTps)
        predicted.decodeTps.reset();
    if (cell && (cell->ttftMs || cell->prefillTps))
        predicted.prefillTps.reset();
    if (cell && cell->ttftMs)
        predicted.ttftMs.reset();
    Sentences sentences = sectionOf("Prediction", predictionSentences(predicted));
    if (const RowResult* result = document.result(row.key)) {
        sentences << sectionOf("Why this speed", explainCell(document.session(), predictor, *result, key.context)
                                                     << explainQuant(predictor, *result, key.context));
    }
    return sentences;
}

const CellResult* chosenCell(const SweepDocument& document)
{
    const auto key = document.selectedCell();
    return key ? document.cell(*key) : nullptr;
}

} // namespace

Evidence evidenceOf(const SweepDocument& document)
{
    const auto key = document.selectedCell();
    const QList<RowSpec> rows = document.rows();
    const auto row =
        std::find_if(rows.begin(), rows.end(), [&](const RowSpec& one) { return key && one.key == key->row; });
    if (row == rows.end())
        return {
            "Evidence", {}, {{Tone::Plain, "Select a cell to see its figures, what was checked, and every trial."}}};
    const RowResult* result = document.result(key->row);
    const RowResult named{
        .spec = *row, .label = document.labelOf(*row), .given = result ? result->given : GivenNames()};
    Evidence evidence{oneLine(named.title()), key->context == 0
                                                  ? modeName(key->mode)
                                                  : text("%1 · %2", tierText(key->context), modeName(key->mode))};
    if (key->concurrency > 1)
        evidence.subtitle += " · " + counted(key->concurrency, streamNoun(key->mode));
    if (document.plan().servers.size() > 1)
        evidence.title += " on " + oneLine(named.serverName(), 60);
    const CellResult* cell = document.cell(*key);
    const bool imported = cell && cell->origin == Origin::Imported;
    if (!cell || !cell->hasOutcome()) {
        evidence.sentences << (document.session().isImported()
                                   ? Sentence{Tone::Plain, "The imported file has no figure here."}
                                   : unmeasuredSentence(document, *row, key->context))
                           << curveSentences(document, *row, *key);
        return evidence;
    }
    evidence.subtitle += imported                   ? " · imported"
                         : !cell->passages.empty()  ? " · " + counted(std::ssize(cell->passages), "passage")
                         : cell->rounds.empty()     ? " · skipped"
                         : cell->roundsDropped == 0 ? " · " + counted(cell->roundsAccepted, trialNoun(key->mode))
                                                    : text(" · %1 of %2 accepted", cell->roundsAccepted,
                                                           counted(std::ssize(cell->rounds), "trial"));
    if (cell->launches > 1)
        evidence.subtitle += " in " + counted(cell->launches, "launch");
    const bool namesLaunch = document.plan().launchesOf(*row, key->context) > 1 || cell->progress.byLaunch.size() > 1;
    Findings findings = cell->roundsAccepted > 0 ? findingsThatMatter(*cell) : cell->findings;
    const TrialResult* trial = chosenTrial(document);
    if (trial) {
        evidence.sentences << trialSentences(*trial, namesLaunch)
                           << sectionOf("The cache", turnFacts(*chosenRound(document), *trial));
        findings.removeIf([&](const Finding& finding) { return trial->findings.contains(finding); });
    }
    evidence.sentences << underHeading(trial ? "Figures of the whole cell" : "Figures", figureSentences(*cell))
                       << underHeading("Warnings", warningSentences(findings)) << proofSentences(*cell)
                       << underHeading("Top-1 agreement by kind of text", kindSentences(*cell))
                       << sectionOf("How it was scored", qualityFacts(document.session(), *result, *cell))
                       << passSentences(*result, *key)
                       << sectionOf("The conversation", playFacts(*cell, document.plan()))
                       << sectionOf("Source", importedEvidence(*cell)) << curveSentences(document, *row, *key);
    if (const auto visit = cell->visit ? cell->visit : result->visit; visit && !imported)
        evidence.sentences << serverSentences(*visit, document.plan().servers.value(row->server).url);
    listTrials(evidence, *cell, namesLaunch);
    return evidence;
}

const TrialResult* chosenTrial(const SweepDocument& document)
{
    if (const RoundResult* round = chosenRound(document)) {
        for (const TrialResult& trial : round->streams) {
            if (trial.number == document.selectedTrial())
                return &trial;
        }
    }
    return nullptr;
}

const RoundResult* chosenRound(const SweepDocument& document)
{
    const CellResult* cell = chosenCell(document);
    if (!cell)
        return nullptr;
    const RoundResult* latest = nullptr;
    for (const RoundResult& round : cell->rounds) {
        for (const TrialResult& trial : round.streams) {
            if (trial.number == document.selectedTrial())
                return &round;
            latest = trial.timing.eventCount > 0 ? &round : latest;
        }
    }
    return latest;
}

} // namespace twinbench
