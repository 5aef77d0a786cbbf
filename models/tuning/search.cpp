#include "models/tuning/search.h"

#include "models/common/random.h"
#include "models/plan/tuning_plan.h"
#include "models/tuning/search_fit.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace twinbench {
namespace {

constexpr size_t candidatesBetweenBaselines = 8;
/// A confirmation that has too few whole pairs is made again, but not for ever.
constexpr int mostConfirmingStages = 4;

std::vector<int> candidatesThatCanWin(const Search& search, bool tried)
{
    std::vector<int> rows;
    for (int row = 1; row < std::ssize(search.rows); ++row) {
        if (search.rows[row].canWin && search.rows[row].wasTried == tried)
            rows.push_back(row);
    }
    return rows;
}

/// The index of the first stage after the latest one that screened.
int afterLastScreening(const Search& search)
{
    auto stage = static_cast<int>(search.stages.size());
    while (stage > 0 && search.stages[stage - 1].kind != StageKind::Screen)
        --stage;
    return stage;
}

size_t stagesSinceScreening(const Search& search)
{
    return search.stages.size() - static_cast<size_t>(afterLastScreening(search));
}

/// Single changes go first, so that a budget which ends early has tried each setting by itself.
Search::Stage screening(const Search& search, std::vector<int> untried, Random& random)
{
    random.shuffle(untried);
    std::stable_sort(untried.begin(), untried.end(),
                     [&](int a, int b) { return search.rows[a].changes.size() < search.rows[b].changes.size(); });
    Search::Stage stage{StageKind::Screen};
    for (size_t index = 0; index < untried.size(); ++index) {
        if (index % candidatesBetweenBaselines == 0)
            stage.rows.push_back(Search::baseline);
        stage.rows.push_back(untried[index]);
    }
    return stage;
}

Search::Stage narrowing(std::vector<int> survivors, Random& random)
{
    survivors.push_back(Search::baseline);
    random.shuffle(survivors);
    return {StageKind::Narrow, survivors};
}

/// The sides take turns at going first, so that a steady drift favours neither.
Search::Stage confirming(int finalist, int pairs, Random& random)
{
    Search::Stage stage{StageKind::Confirm};
    std::array pair{Search::baseline, finalist};
    random.shuffle(pair);
    for (int count = 0; count < pairs; ++count) {
        stage.rows.insert(stage.rows.end(), pair.begin(), pair.end());
        std::swap(pair[0], pair[1]);
    }
    return stage;
}

/// The best first, without those that are clearly behind the best or the baseline.
std::vector<int> contendersOf(const Search& search, const SearchFit& fit)
{
    std::vector<int> rows = candidatesThatCanWin(search, true);
    std::erase_if(rows, [&](int row) { return !fit.rows[row].measured; });
    // Each change has to earn its place, which keeps the simple candidates in the running.
    constexpr double costOfChange = 0.01;
    const auto merit = [&](int row) {
        return fit.rows[row].expected - costOfChange * static_cast<double>(search.rows[row].changes.size());
    };
    std::stable_sort(rows.begin(), rows.end(), [&](int a, int b) { return merit(a) > merit(b); });
    const int best = rows.empty() ? Search::baseline : rows.front();
    std::erase_if(rows,
                  [&](int row) { return fit.isClearlyAhead(best, row) || fit.isClearlyAhead(Search::baseline, row); });
    return rows;
}

/// The candidates with a figure that make some of that one's changes, and no other.
std::vector<int> simplerFormsOf(const Search& search, const SearchFit& fit, int whole)
{
    const QStringList& changes = search.rows[whole].changes;
    std::vector<int> rows = candidatesThatCanWin(search, true);
    std::erase_if(rows, [&](int row) {
        const QStringList& own = search.rows[row].changes;
        return !fit.rows[row].measured || own.isEmpty() || own.size() >= changes.size() ||
               !std::ranges::all_of(own, [&](const QString& change) { return changes.contains(change); });
    });
    return rows;
}

/// The leader's best simpler form stays however far behind it seems. The confirmation is only against the baseline, so
/// nothing later would show that one of the leader's changes rests on a lucky launch.
std::vector<int> survivorsAmong(std::vector<int> contenders, size_t count, const Search& search, const SearchFit& fit)
{
    const std::vector<int> simpler = simplerFormsOf(search, fit, contenders.front());
    if (const auto best = std::ranges::max_element(simpler, {}, [&](int row) { return fit.rows[row].expected; });
        best != simpler.end()) {
        std::erase(contenders, *best);
        contenders.insert(contenders.begin() + 1, *best);
    }
    contenders.resize(std::min(contenders.size(), count));
    return contenders;
}

/// The simplest form of the leader that is about as fast. Otherwise the winner would carry along whichever useless
/// settings had been lucky.
int finalistFor(const Search& search, const SearchFit& fit, int leader)
{
    const auto rank = [&](int row) { return std::pair(search.rows[row].changes.size(), -fit.rows[row].expected); };
    int finalist = leader;
    for (const int row : simplerFormsOf(search, fit, leader)) {
        // The further changes must be worth more than the margin, and more than luck would easily give.
        const double tie = std::max(defaultMargin, 1.5 * fit.errorOfGap(leader, row));
        const bool isTied =
            fit.rows[row].expected >= fit.rows[leader].expected - tie && !fit.isClearlyAhead(leader, row);
        if (isTied && rank(row) < rank(finalist))
            finalist = row;
    }
    return finalist;
}

} // namespace

bool Confirmation::showsGain() const
{
    return ratio.interval().low > 1 && ratio.mean > std::log1p(defaultMargin);
}

std::vector<Confirmation> confirmationsOf(const Search& search)
{
    std::vector<Confirmation> confirmations;
    for (int stage = 0; stage < std::ssize(search.stages); ++stage) {
        if (search.stages[stage].kind != StageKind::Confirm || !search.stages[stage].isOver)
            continue;
        std::map<int, double> ofBaseline;
        for (const Search::Launch& launch : search.launches) {
            if (launch.stage == stage && launch.row == Search::baseline)
                ofBaseline[launch.place / 2] = launch.logSpeed;
        }
        std::vector<double> ratios;
        int finalist = Search::baseline;
        for (const Search::Launch& launch : search.launches) {
            if (launch.stage == stage && launch.row != Search::baseline && ofBaseline.contains(launch.place / 2)) {
                ratios.push_back(std::exp(launch.logSpeed - ofBaseline[launch.place / 2]));
                finalist = launch.row;
            }
        }
        if (std::ssize(ratios) < limits::minConfirmingLaunches || !search.rows[finalist].canWin)
            continue;
        const LogSample pairs = logSample(ratios);
        const auto look = static_cast<double>(confirmations.size() + 1);
        confirmations.push_back({finalist,
                                 stage,
                                 static_cast<int>(ratios.size()),
                                 {pairs.mean, std::sqrt(pairs.variance / pairs.count), pairs.count - 1, look * look}});
    }
    return confirmations;
}

std::optional<Confirmation> winnerOf(const Search& search)
{
    std::optional<Confirmation> winner;
    for (const Confirmation& confirmation : confirmationsOf(search)) {
        if (confirmation.showsGain() && (!winner || confirmation.ratio.interval().low > winner->ratio.interval().low))
            winner = confirmation;
    }
    return winner;
}

std::optional<Search::Stage> nextStage(const Search& search, Allowance allowance, quint64 seed)
{
    Random random(hashed(seed, search.stages.size()));
    if (const std::vector<int> untried = candidatesThatCanWin(search, false); !untried.empty() && allowance.canSearch)
        return screening(search, untried, random);
    const std::vector<Confirmation> confirmations = confirmationsOf(search);
    if (!confirmations.empty() && confirmations.back().stage >= afterLastScreening(search))
        return std::nullopt;
    const SearchFit fit = fitSearch(search);
    const std::vector<int> contenders = contendersOf(search, fit);
    if (contenders.empty())
        return std::nullopt;
    if (const size_t round = stagesSinceScreening(search); round < survivorCounts.size() && allowance.canSearch) {
        const std::vector<int> survivors = survivorsAmong(contenders, survivorCounts[round], search, fit);
        if (survivors.size() > 1 || !fit.isClearlyAhead(survivors.front(), Search::baseline))
            return narrowing(survivors, random);
    }
    const int finalist = finalistFor(search, fit, contenders.front());
    const bool isPromising = *fit.rows[contenders.front()].measured > std::log1p(defaultMargin) / 2;
    if (!isPromising || allowance.confirmingPairs == 0 ||
        std::ranges::count(confirmations, finalist, &Confirmation::row) > 0 ||
        std::ranges::count(search.stages, StageKind::Confirm, &Search::Stage::kind) >= mostConfirmingStages)
        return std::nullopt;
    return confirming(finalist, allowance.confirmingPairs, random);
}

int launchesBeforeConfirming(const Search& search)
{
    if (!search.stages.empty() && search.stages.back().kind == StageKind::Confirm)
        return 0;
    const auto untried = static_cast<int>(candidatesThatCanWin(search, false).size());
    const int candidates = untried + static_cast<int>(candidatesThatCanWin(search, true).size());
    int launches =
        search.stages.empty() ? untried + 1 + (untried - 1) / static_cast<int>(candidatesBetweenBaselines) : 0;
    for (size_t round = stagesSinceScreening(search); round < survivorCounts.size(); ++round)
        launches += 1 + std::min(candidates, survivorCounts[round]);
    return launches;
}

} // namespace twinbench
