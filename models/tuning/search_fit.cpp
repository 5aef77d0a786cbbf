#include "models/tuning/search_fit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

// The logarithm of a launch's speed is taken to be a sum of normal parts: one for each of its settings, one for the
// combination, the machine's drift as a random walk, and the launch's own luck. How large each part tends to be is
// fitted to the launches by maximum likelihood. Judging each candidate by the baseline's nearest launch alone would
// double the noise, and judging it by its neighbours would mistake their settings for drift.

namespace twinbench {
namespace {

/// The parts, each of which has a standard deviation.
enum SpeedPart { LuckPart, CombinationPart, SettingPart, DriftPart };
using PartSizes = std::array<double, 4>;

constexpr PartSizes usualPartSizes{0.025, 0.04, 0.04, 0.005};
/// The prompts change from stage to stage, and the machine from run to run.
constexpr double varianceOfStage = 0.01 * 0.01;
constexpr double varianceOfRun = 0.1 * 0.1;

class LaunchModel {
public:
    LaunchModel(const Search& search, std::vector<Search::Launch> launches)
        : m_launches(std::move(launches)), m_rowCount(search.rows.size()), m_shared(m_rowCount * m_rowCount)
    {
        for (size_t a = 0; a < m_rowCount; ++a) {
            for (size_t b = 0; b < m_rowCount; ++b) {
                for (const QString& change : search.rows[a].changes)
                    m_shared[a * m_rowCount + b] += search.rows[b].changes.contains(change);
            }
        }
        const double first = m_launches.front().logSpeed;
        for (Search::Launch& launch : m_launches)
            launch.logSpeed -= first;
    }

    /// Of the parts that the settings of two rows give. All candidates may be far from a baseline that is set badly.
    double covarianceOfRows(const PartSizes& sizes, int a, int b) const
    {
        const double ofCombination = a == Search::baseline ? 1 : sizes[CombinationPart] * sizes[CombinationPart];
        return (a == b ? ofCombination : 0) + sizes[SettingPart] * sizes[SettingPart] * m_shared[a * m_rowCount + b];
    }

    /// Of the parts that the machine gives two launches, by their indexes.
    double covarianceOfMachine(const PartSizes& sizes, size_t a, size_t b) const
    {
        return 1 + sizes[DriftPart] * sizes[DriftPart] * static_cast<double>(std::min(a, b)) +
               (m_launches[a].stage == m_launches[b].stage ? varianceOfStage : 0) +
               (m_launches[a].run == m_launches[b].run ? varianceOfRun : 0);
    }

    struct Solution {
        double logLikelihood = 0;
        /// Any part's expected value is the sum of these, each times the part's covariance with that launch.
        std::vector<double> weights;
    };

    /// By Cholesky's method.
    Solution solve(const PartSizes& sizes) const
    {
        const size_t count = m_launches.size();
        std::vector<double> lower(count * count);
        Solution solution{0, std::vector<double>(count)};
        std::vector<double>& weights = solution.weights;
        for (size_t a = 0; a < count; ++a) {
            double* line = &lower[a * count];
            for (size_t b = 0; b <= a; ++b) {
                const double rest = covarianceOfRows(sizes, m_launches[a].row, m_launches[b].row) +
                                    covarianceOfMachine(sizes, a, b) -
                                    std::inner_product(line, line + b, &lower[b * count], 0.0);
                line[b] = a == b ? std::sqrt(rest + sizes[LuckPart] * sizes[LuckPart]) : rest / lower[b * count + b];
            }
            weights[a] = (m_launches[a].logSpeed - std::inner_product(line, line + a, weights.begin(), 0.0)) / line[a];
            solution.logLikelihood -= weights[a] * weights[a] / 2 + std::log(line[a]);
        }
        for (size_t a = count; a-- > 0;) {
            weights[a] /= lower[a * count + a];
            for (size_t b = 0; b < a; ++b)
                weights[b] -= lower[a * count + b] * weights[a];
        }
        return solution;
    }

    /// Each size is made smaller or larger for as long as that fits better. Few launches tell little, so they are drawn
    /// toward the usual sizes.
    PartSizes likeliestSizes() const
    {
        const auto fitOf = [&](const PartSizes& sizes) {
            double fit = solve(sizes).logLikelihood;
            for (size_t part = 0; part < sizes.size(); ++part)
                fit -= std::pow(std::log(sizes[part] / usualPartSizes[part]), 2) / (part == LuckPart ? 1.5 : 4);
            return fit;
        };
        constexpr int mostSweeps = 8;
        PartSizes best = usualPartSizes;
        double bestFit = fitOf(best);
        for (int sweep = 0; sweep < mostSweeps; ++sweep) {
            const PartSizes before = best;
            for (size_t part = 0; part < best.size(); ++part) {
                for (const double factor : {0.6, 1 / 0.6}) {
                    PartSizes tried = best;
                    tried[part] *= factor;
                    if (const double fit = fitOf(tried); fit > bestFit) {
                        std::tie(best, bestFit) = std::tie(tried, fit);
                        break;
                    }
                }
            }
            if (best == before)
                break;
        }
        return best;
    }

    const std::vector<Search::Launch>& launches() const { return m_launches; }

private:
    std::vector<Search::Launch> m_launches;
    size_t m_rowCount;
    /// For each pair of rows, how many settings they share.
    std::vector<int> m_shared;
};

} // namespace

double SearchFit::errorOfGap(int row, int other) const
{
    // A few launches can agree by chance.
    constexpr double leastNoise = 0.02;
    return std::max(noise, leastNoise) * std::sqrt(1.0 / rows[row].launches + 1.0 / rows[other].launches);
}

bool SearchFit::isClearlyAhead(int row, int other) const
{
    constexpr double standardErrors = 3;
    return rows[row].measured && rows[other].measured &&
           *rows[row].measured - *rows[other].measured > standardErrors * errorOfGap(row, other);
}

SearchFit fitSearch(const Search& search)
{
    SearchFit fit{std::vector<SearchFit::Row>(search.rows.size())};
    std::vector<Search::Launch> searching = search.launches;
    std::erase_if(searching,
                  [&](const Search::Launch& launch) { return search.stages[launch.stage].kind == StageKind::Confirm; });
    if (std::ranges::count(searching, Search::baseline, &Search::Launch::row) == 0)
        return fit;
    const LaunchModel model(search, std::move(searching));
    const PartSizes sizes = model.likeliestSizes();
    const std::vector<double> weights = model.solve(sizes).weights;
    const std::vector<Search::Launch>& launches = model.launches();
    fit.noise = sizes[LuckPart];
    std::vector<double> sums(search.rows.size());
    for (size_t index = 0; index < launches.size(); ++index) {
        const int own = launches[index].row;
        ++fit.rows[own].launches;
        sums[own] += launches[index].logSpeed;
        for (size_t other = 0; other < launches.size(); ++other)
            sums[own] -= model.covarianceOfMachine(sizes, index, other) * weights[other];
        for (int row = 1; row < std::ssize(fit.rows); ++row) {
            fit.rows[row].expected += weights[index] * (model.covarianceOfRows(sizes, row, own) -
                                                        model.covarianceOfRows(sizes, Search::baseline, own));
        }
    }
    const double ofBaseline = sums[Search::baseline] / fit.rows[Search::baseline].launches;
    for (size_t row = 0; row < fit.rows.size(); ++row) {
        if (fit.rows[row].launches > 0)
            fit.rows[row].measured = sums[row] / fit.rows[row].launches - ofBaseline;
    }
    return fit;
}

} // namespace twinbench
