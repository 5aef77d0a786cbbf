#include "models/compare/side_by_side.h"

#include "models/compare/joined_sides.h"

#include <algorithm>
#include <set>

namespace twinbench {

int SideBySide::indexOf(const CompareSide& side) const
{
    const auto isIts = [&](const SharedSession& session) { return session.get() == side.session; };
    return static_cast<int>(std::find_if(sessions.begin(), sessions.end(), isIts) - sessions.begin());
}

bool SideBySide::isJoined() const
{
    return std::any_of(sides.begin(), sides.end(), [](const CompareSide& side) { return !side.others.isEmpty(); });
}

std::optional<std::pair<int, CellKey>> SideBySide::originOf(const CompareSide& side, const CellKey& cell) const
{
    if (side.others.isEmpty())
        return std::pair(indexOf(side), cell);
    const CellResult* joined = side.result(cell.row).cell(cell);
    if (!joined || (!joined->visit && joined->summaries.empty()))
        return std::nullopt;
    // Row keys differ between sessions, but a joined cell still points to the records of the one that it began as.
    for (const Session* session : QList{side.session} + side.others) {
        for (const RowResult* row : session->results()) {
            const CellResult* own = row->cell({row->spec.key, cell.context, cell.mode, cell.concurrency});
            if (own && own->visit == joined->visit && own->summaries == joined->summaries)
                return std::pair(indexOf({session}), own->key);
        }
    }
    return std::nullopt;
}

QList<std::pair<Mode, Metric>> SideBySide::figures() const
{
    std::set<std::pair<Mode, Metric>> measured;
    for (const SessionComparison& one : comparisons) {
        for (const CellRatio& cell : one.cells) {
            if (cell.a)
                measured.emplace(cell.mode, cell.metric);
            if (cell.b)
                measured.emplace(cell.otherMode.value_or(cell.mode), cell.metric);
        }
    }
    QList<std::pair<Mode, Metric>> ordered(measured.begin(), measured.end());
    std::stable_partition(ordered.begin(), ordered.end(), [](const auto& figure) {
        return modeInfo(figure.first).timesNewPrompt() && isSpeed(figure.second) && figure.second != Metric::Ttft;
    });
    return ordered;
}

SideBySide setSideBySide(QList<SharedSession> sessions, CompareChoice choice, const ChosenPairs& pairs,
                         const LaunchHistory* history)
{
    SideBySide result{std::move(sessions)};
    QList<const Session*> plain;
    for (const SharedSession& session : std::as_const(result.sessions))
        plain << session.get();
    QList<CompareSide> all = sidesOf(plain);
    for (const CompareSide& side : std::as_const(all)) {
        for (FactorStudy& study : factorStudies(*side.session))
            result.studies.emplace_back(side.name, std::move(study));
    }
    if (const int count = choice.sessionsOfFirstSide; count > 0 && count < plain.size()) {
        const auto joined = joinedSides(plain.first(count), plain.mid(count));
        if (joined)
            all = *joined;
        else
            result.joiningProblem = joined.error();
    }
    const bool ofRows = plain.size() == 1;
    if (ofRows) {
        all.clear();
        for (const RowSpec& row : plain.first()->rows())
            all << rowSide(*plain.first(), row.key);
    }
    for (const CompareSide& side : std::as_const(all))
        result.choices << side.name;
    if (all.size() < 2)
        return result;

    if (choice.baseline < 0 || choice.baseline >= all.size())
        choice.baseline = 0;
    if (choice.against < 0 || choice.against >= all.size() || choice.against == choice.baseline)
        choice.against = choice.baseline == 0 ? 1 : 0;
    result.choice = choice;
    result.sides << all[choice.baseline];
    for (int index = 0; index < all.size(); ++index) {
        if (index == choice.baseline || (ofRows && index != choice.against))
            continue;
        if (index == choice.against)
            result.shown = static_cast<int>(result.comparisons.size());
        const auto chosen = pairs.find({result.indexOf(result.a()), result.indexOf(all[index])});
        result.sides << all[index];
        result.comparisons.push_back(
            compareSides(result.a(), all[index],
                         {choice.margin, chosen == pairs.end() ? QList<RowPair>() : chosen->second, history}));
    }
    return result;
}

} // namespace twinbench
