#include "models/predict/predictor.h"

#include "models/common/text.h"
#include "models/predict/pass_prediction.h"

#include <algorithm>
#include <cmath>

namespace twinbench {
namespace {

/// An estimate of a quant's base time: its time per token at a context of zero.
struct BaseEstimate {
    double ms = 0;
    double uncertaintyMs = 0;
};

struct QuantBase {
    double size = 0;
    double ms = 0;
};

/// Estimates the base time of a quant that was not measured, from a least-squares line of base time against weight size
/// through those that were. Unless `growsWithSize`, it is their mean. None if their sizes are too alike.
std::optional<BaseEstimate> baseBySize(const std::vector<QuantBase>& known, double size, bool growsWithSize)
{
    const auto count = static_cast<double>(known.size());
    QuantBase mean;
    for (const QuantBase& quant : known)
        mean = {mean.size + quant.size / count, mean.ms + quant.ms / count};
    double spread = 0;
    double product = 0;
    for (const QuantBase& quant : known) {
        spread += std::pow(quant.size - mean.size, 2);
        product += (quant.size - mean.size) * (quant.ms - mean.ms);
    }
    if (known.size() < 2 || spread < std::pow(mean.size / 20, 2))
        return std::nullopt;
    const double slope = growsWithSize ? std::max(0.0, product / spread) : 0;
    const auto lineAt = [&](double at) { return mean.ms + slope * (at - mean.size); };
    double worstMiss = 0;
    for (const QuantBase& quant : known)
        worstMiss = std::max(worstMiss, std::abs(quant.ms - lineAt(quant.size)));
    // Each quant has its own compute kernels, so the line is only approximate. The uncertainty grows with the distance
    // from the measured sizes.
    const double extrapolation = std::sqrt(1 + std::pow(size - mean.size, 2) / spread);
    return BaseEstimate{lineAt(size), std::hypot(2 * worstMiss, 0.15 * lineAt(size)) * std::min(extrapolation, 3.0)};
}

Estimate tokenRateOf(const Estimate& ms)
{
    return {1000 / ms.median, Interval{1000 / ms.interval->high, 1000 / ms.interval->low}};
}

QString identityOfRow(const RowSpec& spec)
{
    return familyKey(spec, {"any model"}) + '\n' + spec.id;
}

} // namespace

QStringList Prediction::caveats() const
{
    QStringList sentences;
    if (!isEmpty() && fromOtherQuants)
        sentences << "It rests on the model's other quants.";
    if (!isEmpty() && extrapolation > testedExtrapolation)
        sentences << text(
            "It lies at %1× the longest tier that is known, so the range may not hold. It may also exceed "
            "the model's context limit.",
            qRound(extrapolation));
    return sentences;
}

FamilyFit::FamilyFit(RowFamily family)
    : m_family(std::move(family)), m_shape(familyShape(m_family)),
      m_prefill(SharedCurve::fit(pointsOf(m_family, Phase::Prefill).points, uncertaintyOf(Phase::Prefill))),
      m_decode(SharedCurve::fit(pointsOf(m_family, Phase::Decode).points, uncertaintyOf(Phase::Decode)))
{
    for (const RowResult* row : m_family)
        m_places.insert(row, static_cast<int>(m_places.size()));
    for (const Phase phase : {Phase::Prefill, Phase::Decode}) {
        for (const CellResult* cell : pointsOf(m_family, phase).cells)
            m_longest = std::max(m_longest, cell->key.context);
    }
}

std::optional<Estimate> FamilyFit::tokenMsAt(Phase phase, const RowResult& row, int context, bool& fromOthers) const
{
    constexpr size_t mostQuants = 64;
    const auto& curve = phase == Phase::Decode ? m_decode : m_prefill;
    if (!curve)
        return std::nullopt;
    const double load = contextLoad(phase, m_shape, context);
    if (const int place = m_places.value(&row, -1); curve->baseOf(place))
        return curve->at(place, load);
    RowFamily rows;
    for (int place = 0; place < std::ssize(m_family) && rows.size() < mostQuants; ++place) {
        if (curve->baseOf(place))
            rows.push_back(m_family[place]);
    }
    rows.push_back(&row);
    const auto sizes = weightSizes(rows);
    std::vector<QuantBase> known;
    for (size_t index = 0; index + 1 < rows.size(); ++index) {
        if (sizes[index])
            known.push_back({*sizes[index], *curve->baseOf(m_places[rows[index]])});
    }
    const auto base = sizes.back() ? baseBySize(known, *sizes.back(), phase == Phase::Decode) : std::nullopt;
    if (!base || base->ms <= 0)
        return std::nullopt;
    fromOthers = true;
    return curve->at(base->ms, base->uncertaintyMs, load);
}

Prediction FamilyFit::at(const RowResult& row, int context) const
{
    Prediction prediction{.extrapolation = 1.0 * context / m_longest};
    if (const auto ms = tokenMsAt(Phase::Decode, row, context, prediction.fromOtherQuants))
        prediction.decodeTps = tokenRateOf(*ms);
    if (const auto ms =
            context > 0 ? tokenMsAt(Phase::Prefill, row, context, prediction.fromOtherQuants) : std::nullopt) {
        prediction.prefillTps = tokenRateOf(*ms);
        prediction.ttftMs =
            Estimate{ms->median * context, Interval{ms->interval->low * context, ms->interval->high * context}};
    }
    return prediction;
}

std::optional<double> FamilyFit::contextShare(const RowResult& row, int context) const
{
    const auto rate = at(row, context).decodeTps;
    if (!rate)
        return std::nullopt;
    return std::min(1.0, m_decode->slope() * contextLoad(Phase::Decode, m_shape, context) * rate->median / 1000);
}

Predictor::Predictor(const Session& session) : m_session(session)
{
    for (const RowSpec& spec : session.rows()) {
        const RowResult& row = session.result(spec.key);
        m_families[familyKey(spec, row.label)].push_back(&row);
        if (!spec.id.isEmpty())
            m_byId[identityOfRow(spec)] = &row;
    }
}

Prediction Predictor::at(const RowResult& row, int context) const
{
    const Prediction fitted = fitOf(row).at(row, context);
    const Prediction climbed = predictFromCurve(row.curve, context);
    // The family's fit knows the model's shape and its other quants, but nothing of a cliff or of the points between
    // tiers.
    const bool knowsBetter =
        climbed.extrapolation <= 1 || !row.curve.cliffs.empty() || fitted.isEmpty() || fitted.fromOtherQuants;
    const bool isContradicted = std::ranges::any_of(
        row.cells, [](const CellResult& cell) { return hasCode(cell.findings, FindingCode::PassDiffers); });
    if (climbed.isEmpty() || !knowsBetter || (isContradicted && !fitted.isEmpty()))
        return fitted;
    Prediction best = climbed;
    if (!best.ttftMs)
        std::tie(best.ttftMs, best.prefillTps) = std::tie(fitted.ttftMs, fitted.prefillTps);
    if (!best.decodeTps)
        best.decodeTps = fitted.decodeTps;
    best.fromOtherQuants = fitted.fromOtherQuants && (!climbed.ttftMs || !climbed.decodeTps);
    return best;
}

Prediction Predictor::at(const RowSpec& spec, const ModelLabel& label, int context) const
{
    if (spec.id.isEmpty() && m_session.rowRevision(spec.key) > 0) {
        // This row has no model id to look up. It is the session's row only if its key, label and setup all match.
        if (const RowResult& own = m_session.result(spec.key); own.label == label && own.spec.setup == spec.setup)
            return at(own, context);
    }
    const RowResult* same = m_byId.value(identityOfRow(spec));
    return same ? at(*same, context) : at(RowResult{spec, label}, context);
}

const FamilyFit& Predictor::fitOf(const RowResult& row) const
{
    const QString key = familyKey(row.spec, row.label);
    const auto known = m_fits.find(key);
    return (known != m_fits.end() ? known : m_fits.emplace(key, m_families.value(key)).first)->second;
}

QString predictionText(const Estimate& figure, bool isTime)
{
    const double ms = figure.median;
    const double unit = !isTime || ms < 1000 ? 1 : ms < 120'000 ? 1000 : 60'000;
    const char* name = !isTime ? "" : unit == 1 ? " ms" : unit == 1000 ? " s" : " min";
    return text("~%1%2 (%3 to %4)", ms / unit, name, figure.interval->low / unit, figure.interval->high / unit);
}

} // namespace twinbench
