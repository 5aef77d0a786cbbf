#pragma once

#include <map>
#include <optional>

namespace twinbench {

/// How many tokens a server counts for a text of so many units (words, or characters of a file).
class Calibration {
public:
    /// `evenText` says that every stretch of the text is about as dense as any other, as a bag of words is.
    Calibration(double guessedTokensPerUnit, bool evenText) : m_guess(guessedTokensPerUnit), m_even(evenText) {}

    /// False, and nothing is learnt, if the count is so low that the server must have cut the prompt.
    bool learn(int units, int tokens);
    /// A length known to hit `tokens` within 1%, else the best estimate.
    int unitsFor(int tokens) const;
    /// The same for a count that is half a percent more than `tokens`, and so never less.
    int unitsJustAbove(int tokens) const;
    bool hits(int tokens) const;
    bool hasTried(int units) const { return m_counts.contains(units); }
    bool reaches(int tokens) const { return !m_counts.empty() && m_counts.rbegin()->second >= tokens; }
    double tokensPerUnit() const;

private:
    std::optional<std::pair<int, int>> nearest(int tokens) const;
    int estimatedUnits(int tokens) const;

    double m_guess;
    bool m_even;
    std::map<int, int> m_counts;
};

} // namespace twinbench
