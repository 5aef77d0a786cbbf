#pragma once

#include "models/analysis/family.h"
#include "models/session/session.h"

namespace twinbench {

/// Predictions have been checked against published results up to this multiple of the longest fitted tier.
constexpr double testedExtrapolation = 8;

constexpr const char* tooFewPoints =
    "A prediction takes three uncached tiers, or two in each of two quants, and a range under 3× either way.";

/// The predicted speed of one request with an uncached prompt. Each estimate's interval is the prediction's range, and
/// it has no samples.
struct Prediction {
    std::optional<Estimate> ttftMs;
    std::optional<Estimate> prefillTps;
    std::optional<Estimate> decodeTps;
    /// The row has no fitted cell, so the prediction comes from other quants of its model.
    bool fromOtherQuants = false;
    /// The context ÷ the longest tier that was fitted.
    double extrapolation = 0;

    bool isEmpty() const { return !ttftMs && !decodeTps; }
    /// Reasons to trust this prediction less, a sentence each.
    QStringList caveats() const;
};

/// The prefill and decode curves of a family: the rows that differ only in their quant. It points to the rows, which
/// must outlive it.
class FamilyFit {
public:
    explicit FamilyFit(RowFamily family);

    /// `row` may also be another quant of the model, one that is not in the family.
    Prediction at(const RowResult& row, int context) const;
    /// The share of the time per decoded token that is due to the length of the context.
    std::optional<double> contextShare(const RowResult& row, int context) const;
    const RowFamily& rows() const { return m_family; }

private:
    std::optional<Estimate> tokenMsAt(Phase phase, const RowResult& row, int context, bool& fromOthers) const;

    RowFamily m_family;
    QHash<const RowResult*, int> m_places;
    ModelShape m_shape;
    int m_longest = 1;
    std::optional<SharedCurve> m_prefill;
    std::optional<SharedCurve> m_decode;
};

/// Makes predictions from a session's cells. It points into the session, and is invalid after the session's next
/// `apply`.
class Predictor {
public:
    explicit Predictor(const Session& session);

    /// Empty where there are too few points.
    Prediction at(const RowResult& row, int context) const;
    /// For a row that need not be in the session. Uses the session's row of the same model and setup, or else treats it
    /// as an unmeasured quant of its family.
    Prediction at(const RowSpec& spec, const ModelLabel& label, int context) const;
    const FamilyFit& fitOf(const RowResult& row) const;

private:
    QHash<QString, RowFamily> m_families;
    QHash<QString, const RowResult*> m_byId;
    const Session& m_session;
    mutable std::map<QString, FamilyFit> m_fits;
};

/// "~8.51 (7.32 to 9.90)", with the unit of a duration if `isTime`.
QString predictionText(const Estimate& figure, bool isTime);

} // namespace twinbench
