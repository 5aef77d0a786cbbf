#include "models/editor/evidence.h"

#include "models/analysis/imported_cells.h"
#include "models/common/text.h"
#include "models/editor/readiness.h"
#include "models/editor/typed_fields.h"
#include "models/plan/spelling.h"
#include "models/views/explanation.h"
#include "models/views/predicted_views.h"
#include "models/views/session_tables.h"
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
    const QString share = prompt.isEmpty() ? cached : text("%1 of %2", cached, prompt);
    switch (cell.cacheProof) {
    case CacheProof::Counter:
        return {Tone::Proven, text("%1 prompt tokens came from the cache, by the server's counter, which was seen to "
                                   "rise on a replay.",
                                   share)};
    case CacheProof::Log:
        return {Tone::Proven, text("%1 prompt tokens came from the cache, by the server's log.", share)};
    case CacheProof::FreshLoad:
        return {Tone::Proven, "The model had just been loaded, so its cache was empty."};
    case CacheProof::None:
        break;
    }
    return {Tone::Unknown, "The state of the cache is unproven."};
}

Sentences proofSentences(const CellResult& cell)
{
    const auto trials = acceptedTrials(cell);
    if (trials.empty())
        return {};
    Sentences sentences{cacheSentence(cell, trials)};
    const auto unchecked =
        std::count_if(trials.begin(), trials.end(), [](auto* trial) { return !trial->trafficChecked; });
    if (unchecked == 0)
        sentences << Sentence{Tone::Proven, "The server did no one else's work during the accepted trials."};
    else if (unchecked == std::ssize(trials))
        sentences << Sentence{Tone::Unknown, "Other traffic: not checked."};
    else
        sentences << Sentence{Tone::Unknown,
                              text("Other traffic: not checked in %1 of %2 trials.", unchecked, trials.size())};
    if (!startsCold(cell.key.mode))
        return sentences;
    QStringList shares;
    for (const TrialResult* trial : trials) {
        if (trial->record->residentShare && trial->record->stream == 1)
            shares << wholePercentText(*trial->record->residentShare);
    }
    return sentences << (shares.isEmpty()
                             ? Sentence{Tone::Unknown, "Weights in the page cache: not checked."}
                             : Sentence{Tone::Proven,
                                        text("Weights in the page cache before each launch: %1.", shares.join(", "))});
}

Sentences findingSentences(const Findings& findings, bool imported = false)
{
    Sentences sentences;
    for (const Finding& finding : findings) {
        const CodeInfo info = infoOf(finding.code);
        const Tone tone = finding.code == FindingCode::CacheUnproven ? Tone::Unknown
                          : info.effect == Status::Failed            ? Tone::Bad
                                                                     : Tone::Warning;
        sentences << Sentence{tone, nameOf(finding.code) + ": " + finding.detail.left(2000)};
        if (!imported || finding.code != FindingCode::CacheUnproven)
            sentences << Sentence{Tone::Aside, text("%1 %2", info.likelyCause, info.nextStep)};
    }
    return sentences;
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
        const MetricInfo& info = metricInfo(figure);
        const auto value = figureOf(cell, figure);
        if (!value || shownElsewhere.contains(figure) || (info.needsStreams && cell.key.concurrency == 1))
            continue;
        sentences << Sentence{Tone::Plain, metricName(figure) + ' ' + estimateText(figure, *value)};
        if (const auto own = info.byServerTimer ? figureOf(cell, *info.byServerTimer) : std::nullopt)
            sentences << Sentence{Tone::Aside, "By the server's own timer: " + metricText(figure, own->median)};
    }
    if (cell.roundsAccepted > 1) {
        sentences << Sentence{Tone::Aside,
                              cell.launches > 1
                                  ? text("The intervals cover the spread between %1.", counted(cell.launches, "launch"))
                                  : "The intervals cover this one launch. Another may differ by more."};
    }
    return sentences.isEmpty() ? sentences : Sentences{{Tone::Heading, "Figures"}} + sentences;
}

Sentences serverSentences(const Visit& visit, const QString& url)
{
    const ServerRecord& server = visit.server;
    QStringList facts{
        (server.dialect + ' ' + (server.version.isEmpty() ? "(version not told)" : server.version)).trimmed()};
    if (!url.isEmpty())
        facts.first() += " at " + url;
    if (server.contextLimit)
        facts << text("context window of %1 tokens", *server.contextLimit);
    if (server.slotCount)
        facts << counted(*server.slotCount, "slot");
    if (server.weightsBytes)
        facts << sizeText(server.weightsBytes) + " of weights";
    Sentences sentences{{Tone::Heading, "Server"}, {Tone::Plain, facts.join(", ") + '.'}};
    if (!server.arguments.isEmpty())
        sentences << Sentence{Tone::Aside, argumentsText(server.arguments)};
    if (!server.settings.isEmpty())
        sentences << Sentence{Tone::Aside, "Applied: " + pairsText(server.settings)};
    return sentences;
}

/// Within its launch.
QString trialTitle(const TrialRecord& trial)
{
    return grouped(trial.trial) + (trial.cell.concurrency > 1 ? text(", stream %1", trial.stream) : QString()) +
           (trial.attempt > 1 ? text(" try %1", trial.attempt) : QString());
}

Sentences trialSentences(const TrialResult& trial, bool namesLaunch)
{
    const QString launch = namesLaunch ? text(" of launch %1", trial.record->launch()) : QString();
    const auto count = [](std::optional<int> tokens) { return tokens ? grouped(*tokens) : "not told"; };
    const TrialFigures& figures = trial.figures;
    return Sentences{{Tone::Heading, text("Trial %1%2: %3", trialTitle(*trial.record), launch, nameOf(trial.status))},
                     {Tone::Plain, text("Prompt tokens: %1. Cached: %2. Generated: %3.", count(figures.promptTokens),
                                        count(figures.cachedTokens), count(figures.outputTokens))},
                     {Tone::Aside, text("Salt %1, %2", saltText(trial.record->salt),
                                        trial.record->startedAt.toLocalTime().toString("d MMM HH:mm:ss"))}} +
           findingSentences(trial.findings) + Sentences{{Tone::Heading, "The whole cell"}};
}

void listTrials(Evidence& evidence, const CellResult& cell, bool namesLaunch)
{
    evidence.trials = {
        "Trials",
        {"#", "Status", "TTFT", "Decode", "By server", "Prefill", "Prefill by server", "Salt", "Findings"},
        {},
        {"Launch", "#", "TTFT", "Decode", "By server", "Prefill", "Prefill by server"}};
    if (namesLaunch)
        evidence.trials.columns.prepend("Launch");
    for (const RoundResult& round : cell.rounds) {
        for (const TrialResult& trial : round.streams) {
            const TrialFigures& figures = trial.figures;
            evidence.trials.rows.push_back({trialTitle(*trial.record), nameOf(trial.status),
                                            durationText(figures.ttftMs), figures.decodeTps, figures.serverDecodeTps,
                                            figures.prefillTps, figures.serverPrefillTps, saltText(trial.record->salt),
                                            codesOf(trial.findings).join(", ")});
            if (auto& line = evidence.trials.rows.back(); namesLaunch)
                line.insert(line.begin(), trial.record->launch());
            evidence.trialNumbers << trial.number;
        }
    }
}

Sentence unmeasuredSentence(const SweepDocument& document, const RowSpec& row, int tier)
{
    const Plan& plan = document.plan();
    const QMap<int, Obstacle> obstacles = obstaclesOf(plan, row, document.slice().mode, document.catalogue());
    if (!plan.row(row.key) || !plan.tiersOf(row).contains(tier))
        return {Tone::Plain, "Not ticked, so it is not measured."};
    if (obstacles.contains(tier))
        return {Tone::Warning, obstacles[tier].error.message()};
    const int launches = plan.launchesOf(row, tier);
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
    return sentences.isEmpty() ? sentences : Sentences{{Tone::Heading, heading}} + sentences;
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
        return {"Evidence", {}, {{Tone::Plain, "Select a cell to see what was proven about it, and every trial."}}};
    Evidence evidence{oneLine(RowResult{*row, document.labelOf(*row)}.title()), cellPlace(*key)};
    if (document.plan().servers.size() > 1)
        evidence.title += " on " + oneLine(row->server, 60);
    const CellResult* cell = document.cell(*key);
    const bool imported = cell && cell->origin == Origin::Imported;
    if (!cell || (cell->rounds.empty() && !cell->skip && !imported)) {
        evidence.sentences << (document.session().isImported()
                                   ? Sentence{Tone::Plain, "The imported file has no figure here."}
                                   : unmeasuredSentence(document, *row, key->context))
                           << curveSentences(document, *row, *key);
        return evidence;
    }
    evidence.subtitle += imported ? " · imported"
                         : cell->rounds.empty()
                             ? " · skipped"
                             : text(" · %1 of %2 accepted", cell->roundsAccepted, cell->rounds.size());
    if (cell->launches > 1)
        evidence.subtitle += " in " + counted(cell->launches, "launch");
    const bool namesLaunch = document.plan().launchesOf(*row, key->context) > 1 || cell->progress.byLaunch.size() > 1;
    Findings findings = cell->findings;
    if (const TrialResult* trial = chosenTrial(document)) {
        evidence.sentences << trialSentences(*trial, namesLaunch);
        findings.removeIf([&](const Finding& finding) { return trial->findings.contains(finding); });
    }
    evidence.sentences << proofSentences(*cell) << findingSentences(findings, imported) << figureSentences(*cell)
                       << sectionOf("Source and definition", importedEvidence(*cell))
                       << curveSentences(document, *row, *key);
    if (const auto visit = cell->visit ? cell->visit : document.result(key->row)->visit)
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
