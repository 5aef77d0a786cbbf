#include "models/editor/faster_question.h"

#include "models/common/text.h"
#include "models/compare/headline.h"
#include "models/editor/plan_edits.h"
#include "models/editor/typed_fields.h"
#include "models/plan/plan_check.h"

#include <algorithm>

namespace twinbench {
namespace {

/// The last part of `path` that `other` does not have in the same place from its end.
QString tellingPartOf(const QString& path, const QString& other)
{
    QStringList parts = path.split('/', Qt::SkipEmptyParts);
    QStringList others = other.split('/', Qt::SkipEmptyParts);
    while (parts.size() > 1 && !others.isEmpty() && parts.last() == others.last()) {
        parts.removeLast();
        others.removeLast();
    }
    return parts.isEmpty() ? path : parts.last();
}

QString buildName(const QString& program, const QString& other)
{
    return programLabel(program) != programLabel(other) ? programLabel(program) : tellingPartOf(program, other);
}

/// What `row` has that `other` has not. Empty if their models' labels say it all.
QString differenceName(const Plan& plan, const RowSpec& row, const RowSpec& other)
{
    const ServerSpec server = plan.serverOf(row);
    const ServerSpec otherServer = plan.serverOf(other);
    const bool bothLaunched = server.isLaunched() && otherServer.isLaunched();
    QStringList parts;
    if (bothLaunched && server.launch[0] != otherServer.launch[0])
        parts << buildName(server.launch[0], otherServer.launch[0]);
    else if (row.server != other.server)
        parts << row.server;
    else if (row.id != other.id && rowLabel(row, nullptr) == rowLabel(other, nullptr))
        parts << tellingPartOf(row.id, other.id);
    const Setup& setup = row.setup;
    const QStringList settings{setup.args != other.setup.args ? argumentsText(setup.args) : QString(),
                               setup.env != other.setup.env ? pairsText(setup.env) : QString(),
                               setup.request != other.setup.request ? QString::fromUtf8(setup.request) : QString()};
    parts << settings;
    parts.removeAll(QString());
    const bool settingsDiffer = std::tie(setup.args, setup.env, setup.request) !=
                                std::tie(other.setup.args, other.setup.env, other.setup.request);
    return parts.isEmpty() && settingsDiffer ? "default" : oneLine(parts.join(' '), 60);
}

/// "b6100 against b6000", without the model where both have the same.
QString questionName(const RowSpec& a, const RowSpec& b)
{
    const ModelLabel ofA = rowLabel(a, nullptr);
    const ModelLabel ofB = rowLabel(b, nullptr);
    const auto own = [&](const RowSpec& row, const ModelLabel& label) {
        return QStringList{ofA.model != ofB.model ? label.model : QString(), ofA != ofB ? label.quant : QString(),
                           row.setup.name}
            .join(' ')
            .simplified();
    };
    const QString sides = text("%1 against %2", own(b, ofB), own(a, ofA));
    return ofA.model == ofB.model ? text("%1: %2", ofA.model, sides) : sides;
}

} // namespace

Result<Plan> planOfQuestion(const Contender& a, const Contender& b, const QList<int>& tiers)
{
    // Launches scatter more than trials do, so the time goes into launches.
    Plan plan{.contexts = tiers, .modes = {Mode::Uncached}, .trials = 2, .launches = launchesOfAQuestion};
    plan.outputTokens = 65;
    QList<RowSpec> rows;
    for (const Contender* contender : {&a, &b}) {
        plan = withModels(plan, {contender->model});
        rows << plan.rows.takeLast();
        rows.last().setup = contender->setup;
    }
    if (runsAlike(plan, rows[0], rows[1]))
        return Error{"A and B are the same.", "Give B another model, engine, program or setting."};
    nameByDifference(plan, rows[0], rows[1]);
    plan.name = questionName(rows[0], rows[1]);
    plan.rows = rows;
    plan.assignRowKeys();
    if (const auto checked = checkPlan(plan); !checked)
        return checked.error();
    return plan;
}

bool runsAlike(const Plan& plan, const RowSpec& a, const RowSpec& b)
{
    const auto facts = [&](const RowSpec& row) {
        const ServerSpec server = plan.serverOf(row);
        return std::tuple(server.url, server.launch, server.env, row.id, row.setup.args, row.setup.env,
                          row.setup.request, row.setup.evict);
    };
    return facts(a) == facts(b);
}

void nameByDifference(const Plan& plan, RowSpec& a, RowSpec& b)
{
    if (!a.setup.name.isEmpty() && !b.setup.name.isEmpty() && a.setup.name != b.setup.name)
        return;
    const QString ofA = differenceName(plan, a, b);
    const QString ofB = differenceName(plan, b, a);
    // Long settings can differ only in the part that a name leaves out.
    const bool areAlike = ofA == ofB && (!ofA.isEmpty() || rowLabel(a, nullptr) == rowLabel(b, nullptr));
    if (areAlike || ofA != ofB) {
        a.setup.name = areAlike ? "A" : ofA;
        b.setup.name = areAlike ? "B" : ofB;
    }
}

QString answerOfQuestion(const Session& session)
{
    if (!session.plan().asksWhichIsFaster())
        return {};
    const QList<CompareSide> sides = sidesOfQuestion(session);
    const SessionComparison comparison = compareSides(sides.first(), sides.last());
    const auto leading = leadingRatios(comparison);
    const auto restsOnLaunches = [](const PooledRatio* pool) {
        return pool->logRatio && pool->basis == Basis::Launches;
    };
    if (leading.empty() || !std::all_of(leading.begin(), leading.end(), restsOnLaunches))
        return {};
    return comparison.headline;
}

} // namespace twinbench
