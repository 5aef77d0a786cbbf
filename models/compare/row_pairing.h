#pragma once

#include "models/compare/compare_side.h"

namespace twinbench {

/// Keys of a row of a and a row of b. If one is empty, the other row is kept out of any pair.
struct RowPair {
    QString a;
    QString b;
    bool byHand = false;

    bool operator==(const RowPair&) const = default;
};

/// Pairs each row at most once: `chosen` first, then the pairs stored in either session, then by likeness.
QList<RowPair> pairRows(const CompareSide& a, const CompareSide& b, const QList<RowPair>& chosen = {});

QList<RowPair> pairRowsByLikeness(const CompareSide& a, const CompareSide& b);

/// The pairs chosen by hand that either session stores, the latest first.
QList<RowPair> storedPairs(const Session& a, const Session& b);

/// To be stored in b's session.
AnnotationRecord pairingAnnotation(const Session& a, const RowPair& pair);

/// Identifies a session by what stays the same when it is renamed, moved, resumed or anonymized.
QString sessionAnchor(const RunRecord& firstRun);

/// The same for every spelling of one model: "qwen2.5:32b" and "Qwen2.5-32B".
QString modelSpellingKey(const QString& model);
QString quantSpellingKey(const QString& quant);

} // namespace twinbench
