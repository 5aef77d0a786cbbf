#include "models/editor/settling.h"

#include "models/common/text.h"
#include "models/compare/settlement.h"
#include "models/editor/faster_question.h"
#include "models/editor/plan_edits.h"
#include "models/editor/typed_fields.h"
#include "models/plan/plan_check.h"

#include <algorithm>

namespace twinbench {
namespace {

class Settler {
public:
    Settler(const SideBySide& content, const CellRatio* only, const QList<SessionPlace>& places,
            const Catalogue& catalogue)
        : m_content(content), m_a(content.a()), m_b(content.b()), m_places(places), m_catalogue(catalogue),
          m_settlement(settlementOf(*content.comparison(), only))
    {
    }

    Result<Settling> settling() const
    {
        if (m_settlement.settled == 0)
            return Error{"No more launches would settle this.", m_settlement.sentence()};
        if (m_content.isJoined()) {
            return Error{"Launches cannot be added to a side of several sessions.",
                         "Run each side's plan again and add the new sessions to their sides, or compare one session "
                         "of each side and settle that."};
        }
        for (const CompareSide* side : {&m_a, &m_b}) {
            if (side->session->isImported()) {
                return Error{text("%1 was imported, and cannot be measured again.", side->name),
                             "Measure both with Twinbench, or import more runs and put them on a side with Sessions…"};
            }
        }
        if (m_a.session == m_b.session)
            return ofTwoRows();
        return m_a.session->machine().name == m_b.session->machine().name ? ofOneMachine() : ofTwoMachines();
    }

private:
    const SessionPlace& placeOf(const CompareSide& side) const { return m_places[m_content.indexOf(side)]; }

    bool canGoOn(const CompareSide& side) const
    {
        const SessionPlace& place = placeOf(side);
        return place.isWritable && (place.isMirror || place.isOwn);
    }

    QString launchesText() const
    {
        QSet<int> counts;
        for (const QMap<int, int>& tiers : m_settlement.b)
            counts << tiers.first();
        return (counts.size() > 1 ? "up to " : "") + counted(m_settlement.mostLaunches, "launch");
    }

    Error howToGoOnElsewhere(const CompareSide& side) const
    {
        const Plan& plan = side.session->plan();
        const SessionPlace& place = placeOf(side);
        if (place.isOwn)
            return {text("%1 cannot be written.", place.path), "Copy it to a folder of your own, and open the copy."};
        if (place.path.startsWith(':'))
            return {"An example cannot be measured again.", "Edit a copy of its plan, and run that here."};
        const int launches = std::min(plan.launches + m_settlement.mostLaunches, limits::maxLaunches);
        return {text("%1 was measured on another machine.", side.row.isEmpty() ? side.name : "This session"),
                text("On %1, run “twinbench run --resume %2 --launches %3%4”, and bring the file back.",
                     oneLine(side.session->machine().name, 60), argumentsText({place.path.section('/', -1)}),
                     QString::number(launches), plan.order == RowOrder::ByRow ? " --order alternate" : "")};
    }

    Result<SettlingRun> continuationOf(const CompareSide& side, const ExtraLaunches& extra) const
    {
        if (!canGoOn(side))
            return howToGoOnElsewhere(side);
        const Plan revised = withExtraLaunches(*side.session, extra);
        const auto isUnfinished = [&](const RowSpec& row) {
            const QList<int> tiers = extra.value(row.key).keys();
            return std::any_of(tiers.begin(), tiers.end(),
                               [&](int tier) { return launchesNotBegun(*side.session, row.key, tier) > 0; });
        };
        if (revised.rows == side.session->plan().rows &&
            std::none_of(revised.rows.begin(), revised.rows.end(), isUnfinished))
            return Error{text("The plan of %1 can take no more launches of these rows.", side.name),
                         "Measure them in a new session."};
        return SettlingRun{m_content.indexOf(side), revised};
    }

    Result<Settling> ofTwoRows() const
    {
        ExtraLaunches both = m_settlement.b;
        both.insert(m_settlement.a);
        const auto run = continuationOf(m_b, both);
        if (!run)
            return run.error();
        return Settling{
            {*run},
            {text("Adds %1 each of %2 and %3 to this session, taken in turn.", launchesText(), m_a.name, m_b.name)}};
    }

    Result<Settling> ofTwoMachines() const
    {
        Settling settling;
        QStringList names;
        QList<Error> obstacles;
        for (const CompareSide* side : {&m_a, &m_b}) {
            const auto run = continuationOf(*side, side == &m_a ? m_settlement.a : m_settlement.b);
            // Two names can both be this machine's, which measures one session at a time.
            if (run && !settling.runs.isEmpty() && !placeOf(m_a).isMirror && !placeOf(m_b).isMirror)
                return ofOneMachine();
            if (run) {
                settling.runs << *run;
                names << side->name;
            } else {
                obstacles << run.error();
            }
        }
        if (settling.runs.isEmpty())
            return Error{obstacles[0].message(), obstacles[1].message()};
        settling.explanation << text("Adds %1 to each unresolved row of %2%3.", launchesText(), names.join(" and "),
                                     names.size() > 1 ? ", on both machines at once" : "");
        if (!obstacles.isEmpty())
            settling.explanation << "That is only half of what it needs. " + obstacles[0].message();
        return settling;
    }

    /// Launches that were added to two sessions would not alternate, so their rows go into a new one.
    Result<Settling> ofOneMachine() const
    {
        Plan plan = sharedTerms();
        int alikePairs = 0;
        for (const ComparedRow& pair : m_content.comparison()->rows) {
            const RowSpec* ofA = placeOf(m_a).portablePlan.row(pair.a);
            const RowSpec* ofB = placeOf(m_b).portablePlan.row(pair.b);
            if (!ofA || !ofB || !m_settlement.b.contains(pair.b))
                continue;
            const QList<int> tiers = m_settlement.b[pair.b].keys();
            RowSpec a = adopted(plan, m_a, *ofA, tiers);
            RowSpec b = adopted(plan, m_b, *ofB, tiers);
            if (runsAlike(plan, a, b)) {
                ++alikePairs;
                continue;
            }
            nameByDifference(plan, a, b);
            plan.rows << a << b;
            plan.contexts << tiers;
        }
        if (plan.rows.isEmpty()) {
            return Error{"Both sessions ran the same rows on one machine, so what differs is when they ran, and the "
                         "past cannot be measured again.",
                         "If you still have the earlier build or setting, set it against the new one with File ▸ Is B "
                         "Really Faster Than A? If you have more sessions from before and after, put them on sides A "
                         "and B with Sessions…"};
        }
        if (!placeOf(m_a).isOwn && !placeOf(m_b).isOwn) {
            return Error{
                text("Both sessions were measured on another machine, %1, and launches that are added to two "
                     "sessions would not take turns.",
                     oneLine(m_b.session->machine().name, 60)),
                text("Put both rows into one plan, and run “twinbench run PLAN --launches %1” there.", plan.launches)};
        }
        return inNewSession(std::move(plan), alikePairs);
    }

    Result<Settling> inNewSession(Plan plan, int alikePairs) const
    {
        // These two drop the servers of the pairs that were left out, and put the tiers in order.
        plan = withoutTiers(withoutRows(std::move(plan), {}), {});
        plan.assignRowKeys();
        for (const RowSpec& row : std::as_const(plan.rows)) {
            const FoundServer* server = m_catalogue.serverAt(plan.serverOf(row).url);
            if (server && !server->models.isEmpty() && !m_catalogue.modelOf(plan, row)) {
                return Error{
                    text("%1 no longer offers %2.", serverTitle(*server), oneLine(row.id, 100)),
                    "Both sides must be at hand to take turns. Serve them on two ports, or add them from disk."};
            }
        }
        if (const auto checked = checkPlan(plan); !checked)
            return checked.error();
        QStringList explanation{text("Launches that are added to two sessions would not take turns. So this measures "
                                     "the rows of both in one new session, %1 each, and compares them there.",
                                     counted(plan.launches, "launch"))};
        if (plan.rows.size() > 2)
            explanation << text("It has %1 pairs of rows. The first is shown; choose the others above the answer.",
                                plan.rows.size() / 2);
        if (alikePairs > 0)
            explanation << text("It leaves out %1 that both sessions ran alike.", counted(alikePairs, "row"));
        return Settling{{{std::nullopt, plan}}, explanation};
    }

    /// A plan without rows, for what both sessions measured.
    Plan sharedTerms() const
    {
        const Plan& ofA = placeOf(m_a).portablePlan;
        const Plan& ofB = placeOf(m_b).portablePlan;
        const QString nameA = oneLine(m_a.session->name(), 60);
        const QString nameB = oneLine(m_b.session->name(), 60);
        Plan plan{.name = nameA == nameB ? nameB + ", in turn" : text("%1 against %2", nameB, nameA),
                  .modes = ofB.modes,
                  .trials = ofB.trials,
                  .launches = std::max(launchesOfAQuestion, m_settlement.mostLaunches),
                  .outputTokens = ofB.outputTokens,
                  .concurrency = ofB.concurrency,
                  .promptFile = ofB.promptFile,
                  .cooldownS = ofB.cooldownS,
                  .folder = ofB.folder,
                  .play = ofB.play};
        plan.modes.removeIf([&](Mode mode) { return !ofA.modes.contains(mode); });
        plan.concurrency.removeIf([&](int streams) { return !ofA.concurrency.contains(streams); });
        return plan;
    }

    /// The row as a new row of `plan`, which gains its server.
    RowSpec adopted(Plan& plan, const CompareSide& side, const RowSpec& row, const QList<int>& tiers) const
    {
        return {.server = addServer(plan, row.server, placeOf(side).portablePlan.servers.value(row.server)),
                .id = row.id,
                .model = row.model,
                .quant = row.quant,
                .setup = row.setup,
                .contexts = tiers};
    }

    const SideBySide& m_content;
    const CompareSide& m_a;
    const CompareSide& m_b;
    const QList<SessionPlace>& m_places;
    const Catalogue& m_catalogue;
    Settlement m_settlement;
};

} // namespace

Result<Settling> settlingOf(const SideBySide& content, const CellRatio* only, const QList<SessionPlace>& places,
                            const Catalogue& catalogue)
{
    return Settler(content, only, places, catalogue).settling();
}

} // namespace twinbench
