#include "models/analysis/row_result.h"

#include <QVarLengthArray>

#include <algorithm>

namespace twinbench {

std::optional<double> RoundResult::figure(std::optional<double> TrialFigures::*member) const
{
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

bool RoundResult::worthRetrying() const
{
    bool helps = false;
    for (const Finding& finding : findings()) {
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
    return helps;
}

bool CellResult::hasFailed() const
{
    if (roundsAccepted > 0)
        return false;
    return !rounds.empty() || (skip && infoOf(skip->code).effect == Status::Failed);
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
    std::vector<const std::vector<RoundResult>*> lists{&preparation};
    for (const CellResult& cell : cells)
        lists.push_back(&cell.rounds);
    for (const auto* rounds : lists) {
        for (const RoundResult& round : *rounds) {
            if (round.first().round == number)
                return &round;
        }
    }
    return nullptr;
}

QString RowResult::title() const
{
    const QString name = (label.model + ' ' + label.quant).trimmed();
    const QString setup = spec.setup.label();
    return setup.isEmpty() ? name : name + " (" + setup + ')';
}

} // namespace twinbench
