#include "models/views/play_answers.h"

#include "models/analysis/judge_play.h"
#include "models/common/text.h"
#include "models/views/contrasts.h"
#include "models/views/figure_text.h"
#include "models/views/play_words.h"

#include <algorithm>
#include <set>

namespace twinbench {
namespace {

/// Ends a sentence about one cell, with as much of its row and tier as it takes to tell it from the others.
QString aboutCell(const QString& clause, const ModelRows& model, const RowResult& row, const CellKey& key)
{
    const bool hasOtherTier =
        std::ranges::any_of(row.cells, [&](const CellResult& cell) { return cell.key.context != key.context; });
    QStringList parts{model.nameOf(row), hasOtherTier ? "starting " + atTier(key.context) : QString()};
    parts.removeAll(QString());
    return capitalized(clause) + (parts.isEmpty() ? "." : text(" (%1).", parts.join(", ")));
}

/// Those of the longest tier that has figures, by rising number of agents.
std::vector<const CellResult*> deepestPlayedCells(const RowResult& row)
{
    std::map<int, std::vector<const CellResult*>> byTier;
    for (const CellResult& cell : row.cells) {
        if (plays(cell.key.mode) && cell.roundsAccepted > 0)
            byTier[cell.key.context].push_back(&cell);
    }
    return byTier.empty() ? std::vector<const CellResult*>() : byTier.rbegin()->second;
}

QString waitClause(const CellResult& cell)
{
    const RoundResult& play = *typicalPlayOf(cell);
    const QString turns = counted(std::ranges::count_if(play.streams, wasPlayed) / cell.key.concurrency, "turn");
    const QString opening = cell.key.concurrency > 1 ? text("with %1 agents, ", cell.key.concurrency) : QString();
    if (!cell.ttftMs)
        return {};
    return text("%1half of the turns start within %2, and 95% within %3", opening, figureText(cell, Metric::Ttft),
                figureText(cell, Metric::TtftP95)) +
           (cell.playMs ? text("; all %1 take %2", turns, figureText(cell, Metric::PlayTime)) : QString());
}

/// What rereading cost in the cell's accepted plays, and the cause that cost most.
QStringList rereadingSentences(const ModelRows& model, const RowResult& row, const CellResult& cell)
{
    const auto sentence = [&](const QString& clause) { return aboutCell(clause, model, row, cell.key); };
    const QString agents = cell.key.concurrency > 1 ? text("with %1 agents, ", cell.key.concurrency) : QString();
    if (!cell.lostMs)
        return {sentence(agents + "nothing shows how much came from the cache")};
    struct Loss {
        double ms = 0;
        QString setting;
        std::set<const RoundResult*> plays;
    };
    std::map<QString, Loss> losses;
    double waitedMs = 0;
    double lostMs = 0;
    for (const RoundResult& round : cell.rounds) {
        for (size_t index = 0; round.play && round.status == Status::Accepted && index < round.streams.size();
             ++index) {
            const TurnResult& turn = round.play->turns[index];
            const qint64 pauseMs = round.streams[index].record->turn->pauseMs;
            waitedMs += turn.waitMs();
            lostMs += turn.lostMs.value_or(0);
            if (!turn.cause)
                continue;
            Loss& loss = losses[causeClause(turn, pauseMs)];
            loss.ms += *turn.lostMs;
            loss.setting = settingToTry(turn, pauseMs, cell.visit->server.dialect);
            loss.plays.insert(&round);
        }
    }
    const QString opening = agents + (cell.reuse ? "" : "judged by time, ");
    if (losses.empty())
        return {sentence(opening +
                         (cell.reuse ? "the cache kept all that could be reused" : "the cache kept the conversation"))};
    if (lostMs < 0.01 * waitedMs)
        return {sentence(opening + "less than 1% of the wait was spent reading again what could have been cached")};
    const auto worst = std::ranges::max_element(losses, {}, [](const auto& loss) { return loss.second.ms; });
    // Every play has the same turns, so a fault of the cache would show in most.
    if (const auto seen = std::ssize(worst->second.plays); !cell.reuse && 2 * seen <= cell.roundsAccepted) {
        return {sentence(
            text("%1only %2 of %3 had a turn as slow as a new prompt, which may be a hold-up and not the cache",
                 opening, seen, counted(cell.roundsAccepted, "play")))};
    }
    return {sentence(text("%1%2 of the wait was spent reading again what could have been cached, %3because %4", opening,
                          wholePercentText(lostMs / waitedMs), losses.size() > 1 ? "mostly " : "", worst->first)) +
            ' ' + worst->second.setting};
}

QString bottleneckClause(Bottleneck bottleneck, int agents)
{
    constexpr std::array ofSeveral{"they wait for a free slot", "they push each other out of the cache",
                                   "prefill cannot keep up with their new tokens", "each decodes too slowly",
                                   "the server fails their requests"};
    constexpr std::array ofOne{"the server is slow to take a request",
                               "the server reads again what it could have cached", "prefill is too slow",
                               "decode is too slow", "the server fails its requests"};
    return (agents > 1 ? ofSeveral : ofOne)[static_cast<size_t>(bottleneck)];
}

QString unresolvedSentence(const RowResult& row, CellKey key, const QList<int>& counts, const TurnLimits& limits)
{
    key.concurrency = counts.first();
    const Attainment attainment = attainmentOf(*row.cell(key), limits);
    return text("With %1, %2 of %3 missed the limits, which is too few turns to tell: add plays or turns.",
                counted(key.concurrency, "agent"), attainment.misses, counted(attainment.turns, "turn"));
}

QString capacitySentences(const ModelRows& model, const RowResult& row, const CellKey& key, const TurnLimits& limits)
{
    const Capacity capacity = capacityOf(agentLadderOf(row, key.context), limits);
    const int most = capacity.missed.value_or(0) - 1;
    const QString count = !capacity.missed       ? "at least " + counted(capacity.met, "agent")
                          : most == 0            ? "no agent"
                          : most == capacity.met ? counted(most, "agent")
                          : capacity.met == 0    ? "at most " + counted(most, "agent")
                                                 : text("%1 to %2 agents", capacity.met, most);
    const bool isOpen = !capacity.missed && capacity.met == 0;
    QStringList sentences{aboutCell(isOpen ? "it is unresolved how many agents it carries at " + limitsText(limits)
                                           : text("it carries %1 at %2", count, limitsText(limits)),
                                    model, row, key)};
    if (capacity.missed) {
        sentences << text("%1, %2.", most == 0 ? "Even for one" : text("With %1", *capacity.missed),
                          bottleneckClause(*capacity.givesWay, *capacity.missed));
    }
    if (!capacity.unresolved.isEmpty())
        sentences << unresolvedSentence(row, key, capacity.unresolved, limits);
    return sentences.join(' ');
}

QStringList auditSentences(const ModelRows& model, const RowResult& row, const CellResult& cell)
{
    const RoundResult& play = *typicalPlayOf(cell);
    std::map<AuditVerdict, int> counts;
    QStringList losses;
    bool isByTime = false;
    for (size_t index = 0; index < play.streams.size(); ++index) {
        const TurnResult& turn = play.play->turns[index];
        const TurnRecord& place = *play.streams[index].record->turn;
        if (!place.auditCase)
            continue;
        ++counts[auditVerdictOf(turn)];
        isByTime |= turn.isJudgedByTime;
        if (!turn.cause || turn.cause == LossCause::NoCache)
            continue;
        losses << aboutCell(text("%1 wastes %2, because %3", auditCaseTitle(*place.auditCase),
                                 durationText(turn.lostMs), causeClause(turn, place.pauseMs)),
                            model, row, cell.key) +
                      ' ' + settingToTry(turn, place.pauseMs, cell.visit->server.dialect);
    }
    const int unproven = counts[AuditVerdict::Unproven];
    const int cases = counts[AuditVerdict::Kept] + counts[AuditVerdict::Partly] + counts[AuditVerdict::Lost] + unproven;
    const QString opening = isByTime ? "judged by time, " : "";
    const auto uncached = std::ranges::find(play.play->turns, LossCause::NoCache, &TurnResult::cause);
    if (uncached != play.play->turns.end()) {
        return {aboutCell(text("%1the server keeps no prompt cache, so each turn %2 wastes about %3", opening,
                               atTier(cell.key.context), durationText(uncached->lostMs)),
                          model, row, cell.key) +
                ' ' + settingToTry(*uncached, 0, cell.visit->server.dialect)};
    }
    const QString clause = text("%1the cache kept all that could be reused in %2 of %3 %4", opening,
                                counts[AuditVerdict::Kept], counted(cases, "case"), atTier(cell.key.context)) +
                           (unproven > 0 ? text("; nothing shows what it did in %1", unproven) : QString());
    return QStringList{aboutCell(clause, model, row, cell.key)} + losses;
}

/// Only where all rows played the same turns.
QStringList contrastByTotalTime(const ModelRows& model, CellKind kind)
{
    std::map<int, std::set<quint64>> shapesByTier;
    for (const RowResult* row : model.rows()) {
        for (const CellResult* cell : quotableCells(*row, kind, Metric::PlayTime))
            shapesByTier[cell->key.context].insert(cell->shapeOfPlays());
    }
    if (std::ranges::any_of(shapesByTier, [](const auto& shapes) { return shapes.second.size() > 1; }))
        return {"The rows were cut at different turns, so their times are not comparable."};
    return widestContrast(model, kind, Metric::PlayTime);
}

/// The rows to speak of: a few, each by itself. Of many, one for all, and the worst if its cache did far worse.
RowFamily rowsToTell(const ModelRows& model, const RowResult& spokesman)
{
    constexpr size_t mostRowsToldSingly = 3;
    if (model.rows().size() <= mostRowsToldSingly)
        return model.rows();
    const auto lostShare = [](const RowResult* row) {
        const std::vector<const CellResult*> cells = deepestPlayedCells(*row);
        return cells.empty() || !cells.back()->playMs ? 0
                                                      : cells.back()->lostMs.value_or(0) / cells.back()->playMs->median;
    };
    const RowResult* worst = std::ranges::max(model.rows(), {}, lostShare);
    return lostShare(worst) > lostShare(&spokesman) + 0.1 ? RowFamily{&spokesman, worst} : RowFamily{&spokesman};
}

} // namespace

QStringList playAnswers(const ModelRows& model, const RowResult& spokesman, const TurnLimits& limits)
{
    QStringList leading;
    QStringList details;
    for (const RowResult* row : rowsToTell(model, spokesman)) {
        const std::vector<const CellResult*> cells = deepestPlayedCells(*row);
        if (cells.empty())
            continue;
        if (cells.front()->key.mode == Mode::CacheAudit) {
            details << auditSentences(model, *row, *cells.front());
            continue;
        }
        if (limits.areSet())
            leading << capacitySentences(model, *row, cells.front()->key, limits);
        for (const CellResult* cell : cells.size() > 1 ? std::vector{cells.front(), cells.back()} : cells) {
            if (const QString wait = waitClause(*cell); !wait.isEmpty())
                details << aboutCell(wait, model, *row, cell->key);
            details << rereadingSentences(model, *row, *cell);
        }
    }
    const std::vector<const CellResult*> cells = deepestPlayedCells(spokesman);
    if (!cells.empty() && cells.front()->key.mode == Mode::Agent)
        leading << contrastByTotalTime(model, {Mode::Agent, cells.front()->key.concurrency});
    return leading + details;
}

} // namespace twinbench
