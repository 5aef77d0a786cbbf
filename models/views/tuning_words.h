#pragma once

#include "models/tuning/standings.h"

namespace twinbench {

/// The verdict, or how far the search has come; then what the winner costs, and what was left out.
QStringList tuningAnswers(const Session& session, const TuningResult& result);

/// What "about" means in a ranking. Empty if it has no such figure.
QString unconfirmedNote(const TuningResult& result);

/// "decode speed", "an agent's turn".
QString goalWords(TuneGoal goal);

/// "14% faster (11 to 17%)" for a confirmed figure, and "about +5%" for one from the search.
QString standingWords(const Standing& standing);

/// "KL 0.0031", or that it is not known. Empty for a row that leaves the output alone.
QString outputChangeWords(const Standing& standing);

/// "Not ranked: 2 that failed, and 1 that the server did not apply." Empty if all are ranked or untried.
QString unrankedSentence(const TuningResult& result);

} // namespace twinbench
