#pragma once

#include "models/analysis/family.h"
#include "models/session/session.h"

namespace twinbench {

/// How far beyond the longest fitted tier predictions have been checked against published results.
constexpr double testedExtrapolation = 8;

constexpr const char* tooFewPoints =
    "A prediction takes three uncached tiers, or two in each of two quants, and a range under 3× either way.";

/// What to expect of an unseen prompt in one stream. Each figure's interval is its range; none has samples.
struct Prediction {
    std::optional<Estimate> ttftMs;
    std::optional<Estimate> prefillTps;
    std::optional<Estimate> decodeTps;
    /// The row has no cell of its own on a curve, so its other quants stand in.
    bool fromOtherQuants = false;
    /// The context ÷ the longest tier that was fitted.
    double extrapolation = 0;

    bool isEmpty() const { return !ttftMs && !decodeTps; }
    /// What it rests on, where that is cause for doubt, a sentence each.
    QStringList caveats() const;
};

/// The two curves of a family. It refers to the rows, which must outlive it.
class FamilyFit {
public:
    explicit FamilyFit(RowFamily family);

    /// The row may be a further quant that is not in the family.
    Prediction at(const RowResult& row, int context) const;
    /// The share of a decoded token's time that goes to the context.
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

/// Predictions from a session's cells. It lasts until the session's next `apply`.
class Predictor {
public:
    explicit Predictor(const Session& session);

    /// Empty where there are too few points.
    Prediction at(const RowResult& row, int context) const { return fitOf(row).at(row, context); }
    /// For a row of any plan: the session's row of that model and setup, or else a further quant of its family.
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
