#include "models/analysis/family.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>

namespace twinbench {

QString familyKey(const RowSpec& spec, const ModelLabel& label)
{
    QString model = label.model.toLower();
    model.removeIf([](QChar letter) { return !letter.isLetterOrNumber(); });
    const Setup& setup = spec.setup;
    return QStringList{model.isEmpty() ? spec.key : model, spec.server, setup.label(), setup.args.join(' '),
                       setup.request}
        .join('\n');
}

CurveUncertainty uncertaintyOf(Phase phase)
{
    return phase == Phase::Decode ? CurveUncertainty{0.01, 0.25} : CurveUncertainty{0.025, 0.35};
}

ModelShape familyShape(const RowFamily& family)
{
    for (const RowResult* row : family) {
        if (row->visit && row->visit->server.shape.kvBytesPerToken)
            return row->visit->server.shape;
    }
    return {};
}

double contextLoad(Phase phase, const ModelShape& shape, int context)
{
    const bool decodes = phase == Phase::Decode;
    const auto full = static_cast<double>((decodes ? shape.kvBytesPerToken : shape.attentionOps).value_or(0));
    const auto sliding =
        static_cast<double>((decodes ? shape.slidingKvBytesPerToken : shape.slidingAttentionOps).value_or(0));
    const double slidingShare = sliding > 0 ? sliding / (sliding + full) : 0;
    const double seen = std::min(context, shape.slidingWindow.value_or(context));
    if (decodes || context == 0)
        return (1 - slidingShare) * context + slidingShare * seen;
    return (1 - slidingShare) * context / 2 + slidingShare * (seen - seen * seen / 2 / context);
}

bool isCurveCell(const CellKey& key)
{
    return modeInfo(key.mode).timesNewPrompt() && key.concurrency == 1;
}

std::optional<double> tokenMs(Phase phase, const CellResult& cell)
{
    const auto& rate = phase == Phase::Decode ? cell.decodeTps : cell.prefillTps;
    if (rate && rate->median > 0)
        return 1000 / rate->median;
    if (phase == Phase::Prefill && cell.ttftMs && cell.ttftMs->median > 0 && cell.key.context > 0)
        return cell.ttftMs->median / cell.key.context;
    return std::nullopt;
}

FamilyPoints pointsOf(const RowFamily& family, Phase phase)
{
    const ModelShape shape = familyShape(family);
    FamilyPoints found;
    int longest = 1;
    for (int row = 0; row < std::ssize(family); ++row) {
        for (const CellResult& cell : family[row]->cells) {
            const auto ms =
                isCurveCell(cell.key) && !isImplausible(cell.findings) ? tokenMs(phase, cell) : std::nullopt;
            if (!ms || (phase == Phase::Prefill && cell.key.context == 0))
                continue;
            // Modes are never pooled, so a pass stands in only for tiers that have no ordinary figure.
            const CellResult* ordinary = family[row]->cell({cell.key.row, cell.key.context, baselineMode});
            if (climbs(cell.key.mode) && ordinary && !isImplausible(ordinary->findings) && tokenMs(phase, *ordinary))
                continue;
            found.points.push_back({row, contextLoad(phase, shape, cell.key.context), *ms});
            found.cells.push_back(&cell);
            longest = std::max(longest, cell.key.context);
        }
    }
    // Short prompts weigh less in the fit: their time is partly overhead, and they do not keep the processor fully
    // busy.
    for (size_t index = 0; phase == Phase::Prefill && index < found.points.size(); ++index)
        found.points[index].trust = std::min(1.0, 4.0 * found.cells[index]->key.context / longest);
    return found;
}

std::optional<double> bitsPerWeight(const QString& quant)
{
    static const QRegularExpression digits(R"(\d+)");
    const int bits = digits.match(quant).captured().toInt();
    if (bits < 1 || bits > 32)
        return std::nullopt;
    return bits + (bits < 16 ? 0.5 : 0);
}

std::vector<std::optional<double>> weightSizes(const RowFamily& rows)
{
    const bool allTell = std::all_of(rows.begin(), rows.end(), [](const RowResult* row) {
        return row->visit && row->visit->server.weightsBytes > 0;
    });
    std::vector<std::optional<double>> sizes;
    for (const RowResult* row : rows)
        sizes.push_back(allTell ? static_cast<double>(*row->visit->server.weightsBytes)
                                : bitsPerWeight(row->label.quant));
    return sizes;
}

} // namespace twinbench
