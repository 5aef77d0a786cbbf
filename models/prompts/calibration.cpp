#include "models/prompts/calibration.h"

#include <algorithm>
#include <cmath>

namespace twinbench {

bool Calibration::learn(int units, int tokens)
{
    if (m_counts.size() >= 2 && units > m_counts.rbegin()->first) {
        const auto [longest, counted] = *m_counts.rbegin();
        const double growth = (units - longest) * tokensPerUnit();
        if (tokens + 8 < counted + growth * (m_even ? 0.85 : 0.3))
            return false;
    }
    m_counts[units] = tokens;
    return true;
}

double Calibration::tokensPerUnit() const
{
    if (m_counts.size() < 2)
        return m_guess;
    const auto [shortest, fewest] = *m_counts.begin();
    const auto [longest, most] = *m_counts.rbegin();
    // If a server reports the same count for every prompt, the slope is near 0, and prompts would grow without bound.
    const double slope = static_cast<double>(most - fewest) / (longest - shortest);
    return slope < m_guess / 4 ? m_guess : slope;
}

std::optional<std::pair<int, int>> Calibration::nearest(int tokens) const
{
    const auto best = std::min_element(m_counts.begin(), m_counts.end(), [&](const auto& a, const auto& b) {
        return std::abs(a.second - tokens) < std::abs(b.second - tokens);
    });
    return best == m_counts.end() ? std::nullopt : std::optional<std::pair<int, int>>(*best);
}

bool Calibration::hits(int tokens) const
{
    const auto known = nearest(tokens);
    return known && std::abs(known->second - tokens) <= tokens / 100;
}

int Calibration::unitsFor(int tokens) const
{
    return hits(tokens) ? nearest(tokens)->first : estimatedUnits(tokens);
}

int Calibration::unitsJustAbove(int tokens) const
{
    return estimatedUnits(tokens + tokens / 200 + 2);
}

int Calibration::estimatedUnits(int tokens) const
{
    // Before any count, an empty prompt is guessed at 18 tokens, for the closing cue and a chat header.
    const auto [units, counted] = nearest(tokens).value_or(std::pair(0, 18));
    return std::max(1, units + static_cast<int>(std::lround((tokens - counted) / tokensPerUnit())));
}

} // namespace twinbench
