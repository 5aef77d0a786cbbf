#include "models/views/explanation.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"
#include "models/predict/memory_need.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

struct KnownRate {
    double tps = 0;
    /// "~" if it is predicted.
    QString mark;
};

std::optional<KnownRate> rateAt(Phase phase, const FamilyFit& fit, const RowResult& row, int context)
{
    const CellResult* cell = row.cell({row.spec.key, context});
    if (const auto ms = cell && !hasCode(cell->findings, FindingCode::OffCurve) ? tokenMs(phase, *cell) : std::nullopt)
        return KnownRate{1000 / *ms};
    const Prediction predicted = fit.at(row, context);
    const auto& rate = phase == Phase::Decode ? predicted.decodeTps : predicted.prefillTps;
    return rate ? std::optional(KnownRate{rate->median, "~"}) : std::nullopt;
}

/// From the session's first probe that has one of these microbenchmarks, the GPU's before the CPU's.
QString besideProbe(const Session& session, Microbenchmark ofGpu, Microbenchmark ofCpu, double scale, const char* unit)
{
    for (const Microbenchmark microbenchmark : {ofGpu, ofCpu}) {
        for (const LoggedProbe& probe : session.machineLog().probes) {
            for (const ProbeSeries& series : probe.record.series) {
                if (const auto value =
                        series.microbenchmark == microbenchmark && series.onGpu == (microbenchmark == ofGpu)
                            ? median(series.values)
                            : std::nullopt)
                    return text(", beside the probe's %1 %2 (%3)", *value * scale, unit, nameOf(microbenchmark));
            }
        }
    }
    return {};
}

/// The share of the file that a token reads. Without the file's size, the quant's name gives the bits.
std::optional<double> weightBytesRead(const RowResult& row, const ModelShape& shape)
{
    if (!shape.activeParameters || !(shape.parameters > 0))
        return std::nullopt;
    const auto active = static_cast<double>(*shape.activeParameters);
    if (row.visit && row.visit->server.weightsBytes)
        return static_cast<double>(*row.visit->server.weightsBytes) * active / static_cast<double>(*shape.parameters);
    const auto bits = bitsPerWeight(row.label.quant);
    return bits ? std::optional(active * *bits / 8) : std::nullopt;
}

QString quantName(const RowResult& row)
{
    return oneLine(row.label.quant, 40);
}

} // namespace

QStringList explainCell(const Session& session, const Predictor& predictor, const RowResult& row, int context)
{
    const FamilyFit& fit = predictor.fitOf(row);
    const ModelShape shape = familyShape(fit.rows());
    const auto weights = weightBytesRead(row, shape);
    const auto cache = kvCacheBytes(shape, context, row.visit ? row.visit->server.arguments : row.spec.setup.args);
    const auto decode = rateAt(Phase::Decode, fit, row, context);
    // With speculation, one pass over the weights can yield several tokens, so the rate says nothing of bandwidth.
    const bool speculates = row.visit && row.visit->server.speculative;
    QStringList sentences;
    if (decode && weights && cache && *weights > 0 && !speculates) {
        const double bytes = *weights + *cache;
        sentences << text("Each decoded token reads about %1, %2% of it KV cache. That is %3%4 GB/s%5.",
                          sizeText(std::llround(std::min(bytes, 1e18))), qRound(*cache / bytes * 100), decode->mark,
                          bytes * decode->tps / 1e9,
                          besideProbe(session, Microbenchmark::GpuBandwidth, Microbenchmark::CpuBandwidth, 1, "GB/s"));
    } else if (const auto share = fit.contextShare(row, context)) {
        sentences << text("By the fit, ~%1% of each decoded token's time goes to the KV cache.", qRound(*share * 100));
    }
    const auto prefill = rateAt(Phase::Prefill, fit, row, context);
    if (prefill && shape.activeParameters > 0) {
        const auto attentionOps =
            static_cast<double>(shape.attentionOps.value_or(0) + shape.slidingAttentionOps.value_or(0));
        const double attention = attentionOps * contextLoad(Phase::Prefill, shape, context);
        const double operations = 2 * static_cast<double>(*shape.activeParameters) + attention;
        sentences << text("Prefill computes at %1%2 TFLOP/s%3; %4% of that is attention.", prefill->mark,
                          operations * prefill->tps / 1e12,
                          besideProbe(session, Microbenchmark::GpuMatmul, Microbenchmark::CpuMatmul, 1e-3, "TFLOP/s"),
                          qRound(attention / operations * 100));
    }
    return sentences;
}

QString explainQuant(const Predictor& predictor, const RowResult& row, int longest)
{
    constexpr double worthwhile = 1.1;
    const FamilyFit& fit = predictor.fitOf(row);
    const RowFamily& family = fit.rows();
    const auto sizes = weightSizes(family);
    const auto own = static_cast<size_t>(std::find(family.begin(), family.end(), &row) - family.begin());
    const auto first = std::find_if(row.cells.begin(), row.cells.end(),
                                    [](const CellResult& cell) { return isCurveCell(cell.key) && cell.decodeTps; });
    if (own == family.size() || !sizes[own] || first == row.cells.end())
        return {};
    const int shortest = first->key.context;
    std::vector<std::pair<double, const RowResult*>> larger;
    for (size_t index = 0; index < family.size(); ++index) {
        if (sizes[index] > sizes[own] && rateAt(Phase::Decode, fit, *family[index], shortest))
            larger.emplace_back(*sizes[index], family[index]);
    }
    std::stable_sort(larger.begin(), larger.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    QStringList leads;
    for (const int context : larger.empty()       ? QList<int>()
                             : longest > shortest ? QList{shortest, longest}
                                                  : QList{shortest}) {
        const auto mine = rateAt(Phase::Decode, fit, row, context);
        const auto theirs = rateAt(Phase::Decode, fit, *larger.back().second, context);
        if (mine && theirs)
            leads << text(
                "%1%2×%3 at %4", (mine->mark + theirs->mark).left(1), QString::number(mine->tps / theirs->tps, 'f', 1),
                leads.isEmpty() ? " as fast as " + quantName(*larger.back().second) : QString(), tierText(context));
    }
    if (leads.isEmpty())
        return {};
    const QString sentence = text("%1 decodes %2.", quantName(row), leads.join(" and "));
    const RowResult& next = *larger.front().second;
    const auto pays = [&](int context) {
        const auto mine = fit.at(row, context).decodeTps;
        const auto theirs = fit.at(next, context).decodeTps;
        return mine && theirs ? std::optional(mine->median >= worthwhile * theirs->median) : std::nullopt;
    };
    if (!pays(shortest))
        return sentence;
    if (!*pays(shortest))
        return sentence + text(" It gains under 10% over %1 even at %2.", quantName(next), tierText(shortest));
    constexpr int kilo = 1024;
    int reached = shortest;
    for (int context = (shortest / kilo + 1) * kilo;
         pays(context) && fit.at(row, context).extrapolation <= testedExtrapolation;
         context += std::max(1, context / kilo / 16) * kilo) {
        reached = context;
        if (!*pays(context))
            return sentence + text(" It stops paying at ~%1, where its lead over %2 falls under 10%.",
                                   tierText(context), quantName(next));
    }
    return sentence + text(" Its lead over %1 stays above 10% as far as %2.", quantName(next), tierText(reached));
}

} // namespace twinbench
