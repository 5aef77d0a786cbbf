#pragma once

#include "models/common/result.h"
#include "models/predict/predictor.h"

namespace twinbench {

/// Limits to filter rows by, as in "Which rows reach 20 tok/s and a TTFT under 30 s at 32K?"
struct SpeedRequirement {
    int context = 0;
    std::optional<double> leastDecodeTps;
    std::optional<double> mostTtftS;
};

/// Whether a row meets a requirement, ordered from best to worst.
enum class Fulfilment {
    Meets,
    /// The whole range of a prediction meets it.
    Predicted,
    /// A limit lies within the range of a prediction.
    Borderline,
    Unknown,
    Fails,
};

template <>
struct EnumNames<Fulfilment> {
    static constexpr std::array names{"yes", "predicted", "borderline", "unknown", "no"};
};

/// Judges by the row's measured figures at that context, or by the prediction where it has none.
Fulfilment fulfilmentOf(const SpeedRequirement& requirement, const RowResult& row, const Prediction& predicted);

struct RowFilter {
    /// The rows that fail, and those of which too little is known.
    QSet<QString> hidden;
    /// "5 of 18 rows keep 20 tok/s at 32K", with how many are borderline or unknown.
    QString summary;
};

RowFilter filterRows(const Session& session, const SpeedRequirement& requirement);

/// A start for the analyst to edit, which about half of the rows meet: the median decode speed at the largest tier that
/// has one, or else the median TTFT.
SpeedRequirement suggestedRequirement(const Session& session);

/// Parses the two limits as the user typed them; the caller sets `context`. None if both are empty.
Result<std::optional<SpeedRequirement>> parseRequirement(const QString& leastDecodeTps, const QString& mostTtftS);

/// A typed list such as "64K, 128K", in its order.
Result<QList<int>> parsePredictedTiers(const QString& typed);

} // namespace twinbench
