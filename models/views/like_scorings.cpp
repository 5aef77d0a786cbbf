#include "models/views/like_scorings.h"

#include <algorithm>

namespace twinbench {
namespace {

bool areScoredAlike(const ScoredCell& a, const ScoredCell& b)
{
    const auto fingerprintOf = [](const auto& passage) { return passage.second.record->fingerprint; };
    return std::ranges::equal(a.cell->passages, b.cell->passages, {}, fingerprintOf, fingerprintOf) &&
           a.reference == b.reference;
}

} // namespace

std::set<const CellResult*> scoredApart(const std::vector<ScoredCell>& cells)
{
    using Group = std::vector<ScoredCell>;
    std::vector<Group> groups;
    for (const ScoredCell& scored : cells) {
        if (scored.cell->agreement->isOfReference)
            continue;
        const auto alike =
            std::ranges::find_if(groups, [&](const Group& group) { return areScoredAlike(group.front(), scored); });
        (alike == groups.end() ? groups.emplace_back() : *alike).push_back(scored);
    }
    const auto main = std::ranges::max_element(groups, {}, [](const Group& group) {
        return std::tuple(group.front().cell->passages.size(), group.front().cell->key.context, group.size());
    });
    std::set<const CellResult*> apart;
    for (const Group& group : groups) {
        for (const ScoredCell& scored : &group == &*main ? Group() : group)
            apart.insert(scored.cell);
    }
    return apart;
}

} // namespace twinbench
