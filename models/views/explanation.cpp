#include "models/views/explanation.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"
#include "models/predict/memory_need.h"
#include "models/views/figure_text.h"
#include "models/views/model_rows.h"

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
    if (const auto ms = cell && !isImplausible(cell->findings) ? tokenMs(phase, *cell) : std::nullopt)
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
                    return text("; the hardware check reached %1 %2 on the %3", *value * scale, unit,
                                series.onGpu ? "GPU" : "CPU");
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

std::optional<double> cacheBytesRead(const Session& session, const RowResult& row, const ModelShape& shape, int context)
{
    MemoryBudget budget = budgetOf(row.visit ? row.visit->server : ServerRecord{.arguments = row.spec.setup.args}, {},
                                   environmentOf(session.plan(), row.spec));
    budget.shape = shape;
    // A sliding window's logged size includes padding, which no token reads.
    if (shape.slidingWindow)
        budget.logged = {};
    return budget.cacheBytes(context);
}

QString quantName(const RowResult& row)
{
    return oneLine(row.label.quant, 40);
}

/// The longest tier at which both rows have a decode speed of their own; 0 if there is none.
int longestSharedTier(const RowResult& a, const RowResult& b)
{
    int longest = 0;
    for (const CellResult* cell : quotableCells(a, {}, Metric::Decode)) {
        if (isQuotable(b.cell({b.spec.key, cell->key.context}), Metric::Decode))
            longest = cell->key.context;
    }
    return longest;
}

/// What the row gains over the next larger quant, and where that ends. Whatever comes from the fit says so.
QString gainOverNext(const FamilyFit& fit, const RowResult& row, const RowResult& next, int shortest, bool ratioIsTold)
{
    constexpr double worthwhile = 1.1;
    const CellResult* own = row.cell({row.spec.key, shortest});
    const CellResult* other = next.cell({next.spec.key, shortest});
    if (!isQuotable(own, Metric::Decode) || !isQuotable(other, Metric::Decode))
        return {};
    const int lead = clearLead(*own, *other, Metric::Decode);
    const double ratio = timesAsFast(*own, *other, Metric::Decode);
    if (lead < 0) {
        return ratioIsTold ? "It is the slower of the two, though it is smaller."
                           : text("Though smaller, it is %1 slower than %2 at %3.", wholePercentText(1 - ratio),
                                  quantName(next), tierText(shortest));
    }
    if (lead == 0 && std::max(ratio, 1 / ratio) >= worthwhile) {
        return text("It read %1 %2 than %3 at %4, but the trials cannot tell that from noise.",
                    wholePercentText(std::abs(ratio - 1)), ratio > 1 ? "faster" : "slower", quantName(next),
                    tierText(shortest));
    }
    if (ratio < worthwhile) {
        return text(lead == 0 ? "It has no clear lead over %1 even at %2." : "It gains under 10% over %1 even at %2.",
                    quantName(next), tierText(shortest));
    }
    const auto pays = [&](int context) {
        const auto mine = fit.at(row, context).decodeTps;
        const auto theirs = fit.at(next, context).decodeTps;
        return mine && theirs ? std::optional(mine->median >= worthwhile * theirs->median) : std::nullopt;
    };
    constexpr int kilo = 1024;
    for (int context = (shortest / kilo + 1) * kilo;
         pays(context) && fit.at(row, context).extrapolation <= testedExtrapolation;
         context += std::max(1, context / kilo / 16) * kilo) {
        if (!*pays(context))
            return text("By the fit, its lead over %1 falls under 10% at ~%2.", quantName(next), tierText(context));
    }
    const int longest = longestSharedTier(row, next);
    const CellResult& ownLast = *row.cell({row.spec.key, longest});
    const CellResult& otherLast = *next.cell({next.spec.key, longest});
    if (longest == shortest || ratioIsTold || clearLead(ownLast, otherLast, Metric::Decode) <= 0)
        return {};
    return text("It is still %1 as fast as %2 at %3, the longest context that both were measured at.",
                timesAsText(timesAsFast(ownLast, otherLast, Metric::Decode)), quantName(next), tierText(longest));
}

} // namespace

QStringList explainCell(const Session& session, const Predictor& predictor, const RowResult& row, int context)
{
    const FamilyFit& fit = predictor.fitOf(row);
    const ModelShape shape = familyShape(fit.rows());
    const auto weights = weightBytesRead(row, shape);
    // With sparse attention, neither the part of the cache that a token reads nor its work is known.
    const bool isSparse = shape.kvBytesPerToken && !shape.attentionOps;
    const auto cache = isSparse ? std::nullopt : cacheBytesRead(session, row, shape, context);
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
    if (prefill && shape.activeParameters > 0 && !isSparse) {
        const auto attentionOps =
            static_cast<double>(shape.attentionOps.value_or(0) + shape.slidingAttentionOps.value_or(0));
        const double attention = attentionOps * contextLoad(Phase::Prefill, shape, context);
        const double operations = 2 * static_cast<double>(*shape.activeParameters) + attention;
        sentences << text("Prefill computes at %1%2 TFLOP/s, %4% of it attention%3.", prefill->mark,
                          operations * prefill->tps / 1e12,
                          besideProbe(session, Microbenchmark::GpuMatmul, Microbenchmark::CpuMatmul, 1e-3, "TFLOP/s"),
                          qRound(attention / operations * 100));
    }
    if (const auto bytes = row.visit ? row.visit->server.weightsBytes : std::nullopt; bytes && shape.parameters > 0) {
        sentences << text("Its files take %1 bits for each parameter of the language model.",
                          8.0 * static_cast<double>(*bytes) / static_cast<double>(*shape.parameters));
    }
    return sentences;
}

QString explainQuant(const Predictor& predictor, const RowResult& row, int longest)
{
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
    if (larger.empty())
        return {};
    const RowResult& largest = *larger.back().second;
    QStringList leads;
    for (const int context : longest > shortest ? QList{shortest, longest} : QList{shortest}) {
        const auto mine = rateAt(Phase::Decode, fit, row, context);
        const auto theirs = rateAt(Phase::Decode, fit, largest, context);
        if (mine && theirs) {
            leads << text("%1%2%3 at %4", (mine->mark + theirs->mark).left(1), timesAsText(mine->tps / theirs->tps),
                          leads.isEmpty() ? " as fast as " + quantName(largest) : QString(), tierText(context));
        }
    }
    if (leads.isEmpty())
        return {};
    const QString gain = gainOverNext(fit, row, *larger.front().second, shortest, larger.size() == 1);
    return text("%1 decodes %2. %3", quantName(row), leads.join(" and "), gain).trimmed();
}

} // namespace twinbench
