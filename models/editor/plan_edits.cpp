#include "models/editor/plan_edits.h"

#include "models/common/text.h"
#include "models/plan/secrets.h"
#include "models/plan/spelling.h"
#include "models/views/reference_rows.h"

#include <algorithm>

namespace twinbench {
namespace {

template <class T>
QList<T> sortedSet(QList<T> values)
{
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
}

/// A row with every tier ticked stores no list of its own, so that it also gets tiers that are added to the plan later.
Plan tidied(Plan plan)
{
    plan.contexts = sortedSet(plan.contexts);
    for (RowSpec& row : plan.rows) {
        if (row.contexts)
            row.contexts = sortedSet(*row.contexts);
        if (row.contexts == plan.contexts)
            row.contexts.reset();
    }
    return plan;
}

} // namespace

QList<int> allTiers(const Plan& plan)
{
    QList<int> tiers = plan.contexts;
    for (const RowSpec& row : plan.rows)
        tiers << row.contexts.value_or(QList<int>());
    return sortedSet(tiers);
}

Plan withTicks(Plan plan, const QList<GridSpot>& spots, bool ticked)
{
    const QList<int> columns = allTiers(plan);
    for (RowSpec& row : plan.rows) {
        row.contexts = plan.tiersOf(row);
        for (const GridSpot& spot : spots) {
            if (spot.row == row.key && ticked)
                *row.contexts << spot.tier;
            else if (spot.row == row.key)
                row.contexts->removeAll(spot.tier);
        }
    }
    // A tier stays in the plan, and so in the grid, even if no row has it ticked any more.
    plan.contexts = columns;
    return tidied(plan);
}

Result<Plan> withTypedTiers(Plan plan, const QString& typed)
{
    // "4,096" is one tier, and "256,512" two.
    const auto whole = parseTier(typed);
    const QStringList parts = splitList(typed);
    const bool isList = parts.size() > 1 && std::all_of(parts.begin(), parts.end(), [](const QString& part) {
                            const auto tier = parseTier(part);
                            return tier && (*tier & (*tier - 1)) == 0;
                        });
    for (const QString& word : (whole && !isList) || parts.isEmpty() ? QStringList{typed} : parts) {
        const auto tier = parseTier(word);
        if (!tier)
            return tier.error();
        plan.contexts << *tier;
        for (RowSpec& row : plan.rows) {
            if (row.contexts)
                *row.contexts << *tier;
        }
    }
    return tidied(plan);
}

Plan withoutTiers(Plan plan, const QList<int>& tiers)
{
    for (const int tier : tiers) {
        plan.contexts.removeAll(tier);
        for (RowSpec& row : plan.rows) {
            row.moreTrials.remove(tier);
            row.moreLaunches.remove(tier);
            if (row.contexts)
                row.contexts->removeAll(tier);
        }
    }
    return tidied(plan);
}

QString addServer(Plan& plan, const QString& wantedName, const ServerSpec& spec)
{
    for (auto server = plan.servers.begin(); server != plan.servers.end(); ++server) {
        if (*server == spec || (!spec.isLaunched() && server->url == spec.url))
            return server.key();
    }
    QString name = wantedName;
    for (int copy = 2; plan.servers.contains(name); ++copy)
        name = text("%1-%2", wantedName, copy);
    plan.servers[name] = spec;
    return name;
}

Plan withModels(Plan plan, const QList<ModelChoice>& choices)
{
    for (const ModelChoice& choice : choices) {
        RowSpec row{.server = addServer(plan, choice.serverName, choice.server), .id = choice.info.id};
        if (choice.info.label != labelFromId(row.id)) {
            row.model = choice.info.label.model;
            row.quant = choice.info.label.quant;
        }
        if (std::none_of(plan.rows.begin(), plan.rows.end(), [&](const RowSpec& other) {
                return other.server == row.server && other.id == row.id && other.setup == row.setup;
            }))
            plan.rows << row;
    }
    return plan;
}

Plan withoutRows(Plan plan, const QStringList& keys)
{
    plan.rows.removeIf([&](const RowSpec& row) { return keys.contains(row.key); });
    for (const QString& name : plan.servers.keys()) {
        if (std::none_of(plan.rows.begin(), plan.rows.end(), [&](const RowSpec& row) { return row.server == name; }))
            plan.servers.remove(name);
    }
    return plan;
}

RowSpec copyAsNewSetup(const RowSpec& row)
{
    RowSpec copy = row;
    copy.key.clear();
    copy.moreTrials.clear();
    copy.moreLaunches.clear();
    // A setup without a name is called by its settings, which says more than a number would.
    copy.setup.name.clear();
    return copy;
}

Plan withRow(Plan plan, const RowSpec& row)
{
    qsizetype place = plan.rows.size();
    for (qsizetype index = 0; index < plan.rows.size(); ++index) {
        if (!row.key.isEmpty() && plan.rows[index].key == row.key) {
            plan.rows[index] = row;
            return plan;
        }
        if (plan.rows[index].server == row.server && plan.rows[index].id == row.id)
            place = index + 1;
    }
    plan.rows.insert(place, row);
    return plan;
}

Plan withMoreTrials(Plan plan, const Session& session, const QList<GridSpot>& spots, int count)
{
    for (RowSpec& row : plan.rows) {
        for (const GridSpot& spot : spots) {
            if (spot.row != row.key)
                continue;
            int last = plan.trialsOf(row, spot.tier);
            for (const CellResult& cell : session.result(row.key).cells) {
                for (const RoundResult& round : cell.rounds)
                    last = std::max(last, cell.key.context == spot.tier ? round.first().trial : 0);
            }
            row.moreTrials[spot.tier] = std::min(last + count - plan.trials, limits::maxTrials);
        }
    }
    return withTicks(plan, spots, true);
}

bool hasSeveralLaunches(const Plan& plan, const GridSpot& spot)
{
    const RowSpec* row = plan.row(spot.row);
    return row && plan.launchesOf(*row, spot.tier) > 1;
}

Plan withMeasuredAgain(Plan plan, const Session& session, const QList<GridSpot>& spots, Repeat repeat)
{
    QList<GridSpot> ofOneLaunch = spots;
    ofOneLaunch.removeIf([&](const GridSpot& spot) { return hasSeveralLaunches(plan, spot); });
    for (RowSpec& row : plan.rows) {
        for (const GridSpot& spot : spots) {
            if (spot.row != row.key || ofOneLaunch.contains(spot))
                continue;
            const int added = repeat == Repeat::AllLaunches ? plan.launchesOf(row, spot.tier) : 1;
            row.moreLaunches[spot.tier] = std::min(row.moreLaunches.value(spot.tier) + added, limits::maxLaunches);
        }
    }
    return withTicks(withMoreTrials(plan, session, ofOneLaunch, plan.trials), spots, true);
}

Plan withProgramMoved(Plan plan, const QString& from, const QString& to)
{
    const auto move = [&](QString& program) {
        if (program.contains('/') && plan.absolutePath(program) == from)
            program = to;
    };
    for (ServerSpec& server : plan.servers) {
        if (server.isLaunched())
            move(server.launch[0]);
    }
    for (RowSpec& row : plan.rows)
        move(row.setup.program);
    return plan;
}

bool isCold(const Plan& plan)
{
    return anyStartsCold(plan.modes);
}

Plan withCold(Plan plan, bool cold)
{
    if (cold == isCold(plan))
        return plan;
    const bool scoresQuality = plan.scoresQuality();
    plan.modes = cold ? QList{Mode::ColdStart} : QList{Mode::Uncached, Mode::Cached};
    if (scoresQuality)
        plan.modes << Mode::Quality;
    return cold ? plan : withEviction(plan, false);
}

Plan withMode(Plan plan, Mode mode, bool present)
{
    plan.modes.removeAll(mode);
    if (present)
        plan.modes = sortedSet(plan.modes << mode);
    if (!plan.scoresQuality())
        plan.quality = {};
    return plan;
}

Plan withEviction(Plan plan, bool evict)
{
    for (RowSpec& row : plan.rows)
        row.setup.evict = evict;
    // Rows that differed only in eviction are now equal, so the duplicates are dropped.
    QList<RowSpec> distinct;
    for (const RowSpec& row : plan.rows) {
        if (std::none_of(distinct.begin(), distinct.end(), [&](const RowSpec& other) {
                return std::tie(other.server, other.id, other.model, other.quant, other.setup) ==
                       std::tie(row.server, row.id, row.model, row.quant, row.setup);
            }))
            distinct << row;
    }
    plan.rows = distinct;
    return plan;
}

Plan planToRunAgain(Plan plan, const QString& name)
{
    plan.name = name;
    for (RowSpec& row : plan.rows) {
        row.moreTrials.clear();
        row.moreLaunches.clear();
    }
    return plan;
}

Result<> checkEdit(const Session& session, const Plan& revised)
{
    QList<RowSpec> measured = session.plan().rows;
    measured.removeIf([&](const RowSpec& row) { return !session.result(row.key).visit; });
    const QString remedy = "Use Sweep ▸ Edit a Copy of the Plan instead.";
    for (const RowSpec& row : measured) {
        if (!revised.row(row.key))
            return Error{
                text("%1 has been measured, so it stays in this session.", oneLine(session.result(row.key).title())),
                remedy};
    }
    const Result<> checked = checkRevisionOf(session, revised);
    return checked ? checked : Error{checked.error().cause, remedy};
}

} // namespace twinbench
