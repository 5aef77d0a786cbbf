#include "models/analysis/row_result.h"

#include <QVarLengthArray>

#include <algorithm>

namespace twinbench {

std::optional<double> RoundResult::figure(std::optional<double> TrialFigures::*member) const
{
    if (streams.size() == 1)
        return streams.front().figures.*member;
    QVarLengthArray<double, limits::maxConcurrency> values;
    for (const TrialResult& stream : streams) {
        if (const auto value = stream.figures.*member)
            values.push_back(*value);
    }
    return quantileInPlace({values.data(), static_cast<size_t>(values.size())}, 0.5);
}

Findings RoundResult::findings() const
{
    Findings all;
    for (const TrialResult& stream : streams)
        mergeFindings(all, stream.findings);
    return all;
}

bool RoundResult::hasFinding(FindingCode code) const
{
    return std::any_of(streams.begin(), streams.end(),
                       [&](const TrialResult& stream) { return hasCode(stream.findings, code); });
}

bool RoundResult::worthRetrying() const
{
    bool helps = false;
    for (const TrialResult& stream : streams) {
        for (const Finding& finding : stream.findings) {
            const CodeInfo info = infoOf(finding.code);
            if (finding.code == FindingCode::RoundIncomplete) {
                helps |= std::ssize(streams) < first().cell.concurrency;
            } else if (finding.code == FindingCode::ContextLimitChanged) {
                return true;
            } else if (finding.code == FindingCode::ShortOutput) {
                helps |= first().askedTokens >= fewestTokensForRate;
            } else if (info.retryHelps) {
                helps = true;
            } else if (info.effect != Status::Accepted) {
                return false;
            }
        }
    }
    return helps;
}

bool CellResult::hasFailed() const
{
    if (roundsAccepted > 0)
        return false;
    return (wasAttempted() && !agreement) || (skip && infoOf(skip->code).effect == Status::Failed);
}

quint64 CellResult::shapeOfPlays() const
{
    const RoundResult* longest = nullptr;
    for (const RoundResult& round : rounds) {
        if (round.play && round.status == Status::Accepted &&
            (!longest || round.streams.size() > longest->streams.size()))
            longest = &round;
    }
    return longest ? longest->play->shape : 0;
}

const CellResult* RowResult::cell(const CellKey& key) const
{
    const auto found =
        std::lower_bound(cells.begin(), cells.end(), key,
                         [](const CellResult& cell, const CellKey& sought) { return cell.key < sought; });
    return found != cells.end() && found->key == key ? &*found : nullptr;
}

const RoundResult* RowResult::round(qint64 number) const
{
    // From the end, since the round that is asked for is mostly the latest.
    const auto findIn = [&](const std::vector<RoundResult>& rounds) -> const RoundResult* {
        for (auto round = rounds.rbegin(); round != rounds.rend() && round->streams.back().number >= number; ++round) {
            if (round->first().round == number)
                return &*round;
        }
        return nullptr;
    };
    const RoundResult* found = findIn(preparation);
    for (auto cell = cells.begin(); cell != cells.end() && !found; ++cell)
        found = findIn(cell->rounds);
    for (auto cell = cells.begin(); cell != cells.end() && !found; ++cell)
        found = findIn(cell->unfinished);
    return found;
}

QString RowResult::title() const
{
    const QString name = (modelName() + ' ' + label.quant).trimmed();
    const QString setup = setupName();
    return setup.isEmpty() ? name : name + " (" + setup + ')';
}

ModelLabel rowLabel(const RowSpec& spec, const Visit* visit)
{
    const ModelLabel known = visit && !visit->server.label.model.isEmpty() ? withMlxRecipe(visit->server.label, spec.id)
                                                                           : labelFromId(spec.id);
    return {spec.model.isEmpty() ? known.model : spec.model, spec.quant.isEmpty() ? known.quant : spec.quant};
}

} // namespace twinbench
