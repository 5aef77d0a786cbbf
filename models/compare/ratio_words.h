#pragma once

#include "models/compare/comparison.h"
#include "models/views/gap_words.h"

namespace twinbench {

/// "9% faster (6 to 12%)" or "3.4× slower", whatever the verdict.
QString gapWithInterval(const JudgedRatio& judged);

/// The same for a difference; else "the same within 3%", "unresolved (−4 to +12%)" or "not comparable".
QString ratioPhrase(const JudgedRatio& judged, double margin);

/// For a cell of a grid or the label of a bar: "9% faster", "the same within 3%" or "unresolved (+4%)".
QString shortRatioPhrase(const JudgedRatio& judged, double margin);

/// Why a ratio has no verdict, in a sentence. Empty if it has no interval.
QString whyUnresolved(const JudgedRatio& judged, double margin);

/// What a ratio's interval rests on: "From 5 launches a side, taken in turn."
QString basisSentence(const JudgedRatio& judged);

} // namespace twinbench
