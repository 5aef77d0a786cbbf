#include "ui/sweep/prediction_dialogs.h"

#include "models/common/text.h"
#include "models/plan/spelling.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/tables/table_view.h"

#include <QDialogButtonBox>
#include <QLineEdit>
#include <QPushButton>

namespace twinbench {
namespace {

void addAnswer(FormDialog* dialog, const QString& title, const std::function<void()>& answer)
{
    QObject::connect(dialog->buttons()->addButton(title, QDialogButtonBox::DestructiveRole), &QPushButton::clicked,
                     dialog, [dialog, answer] {
                         dialog->reject();
                         answer();
                     });
}

QString typedLimit(std::optional<double> limit)
{
    return limit ? QString::number(*limit) : QString();
}

} // namespace

void askForRequirement(QWidget* parent, const SpeedRequirement& shown, bool isInForce,
                       std::function<void(std::optional<SpeedRequirement>)> done)
{
    auto* dialog =
        new FormDialog(parent, "Rows Fast Enough", "Show",
                       "Show the rows that keep these speeds on a new prompt, as measured or else as predicted.");
    const QLineEdit* context = dialog->addLine("At context", tierText(shown.context));
    const QLineEdit* decode = dialog->addLine("Decode at least (tok/s)", typedLimit(shown.leastDecodeTps), "any");
    const QLineEdit* ttft = dialog->addLine("TTFT at most (s)", typedLimit(shown.mostTtftS), "any");
    if (isInForce)
        addAnswer(dialog, "Show All Rows", [done] { done(std::nullopt); });
    dialog->ask([=]() -> Result<> {
        const auto tier = parseTier(context->text());
        if (!tier)
            return tier.error();
        auto requirement = parseRequirement(decode->text(), ttft->text());
        if (!requirement)
            return requirement.error();
        if (*requirement)
            (*requirement)->context = *tier;
        done(*requirement);
        return {};
    });
}

void askForPredictedTiers(QWidget* parent, const QList<int>& now, std::function<void(QList<int>)> done)
{
    QStringList typed;
    for (const int tier : now)
        typed << tierText(tier).remove(',');
    auto* dialog = new FormDialog(parent, "Predict Tiers", "Predict",
                                  "Adds columns of predictions, marked ~. Nothing is planned or run.");
    const QLineEdit* line = dialog->addLine("Tiers", typed.isEmpty() ? "64K, 128K" : typed.join(", "));
    dialog->ask([=]() -> Result<> {
        const auto tiers = parsePredictedTiers(line->text());
        if (!tiers)
            return tiers.error();
        done(*tiers);
        return {};
    });
}

void askAboutCostlyCells(QWidget* parent, const RunCost& cost, std::function<void(bool keep)> done)
{
    Table table{"Costly cells", {"Row", "Tier", "TTFT", "All its trials"}, {}, {"Tier", "TTFT", "All its trials"}};
    double seconds = 0;
    for (const CostlyCell& cell : cost.costly) {
        table.rows.push_back(
            {cell.title, tierText(cell.tier), '~' + durationText(cell.ttftMs), '~' + roughDuration(cell.seconds)});
        seconds += cell.seconds;
    }
    auto* dialog = new FormDialog(parent, "Some Cells Are Slow", "Keep and Run",
                                  text("A first token is predicted to take over ten minutes in %1. The sweep takes ~%2 "
                                       "with them and ~%3 without. Dropped cells still show their prediction.",
                                       counted(cost.costly.size(), "cell"), roughDuration(cost.seconds),
                                       roughDuration(cost.seconds - seconds)));
    auto* view = new TableView;
    view->setTable(std::move(table));
    dialog->addWide("Costly cells", view);
    dialog->setMinimumWidth(600);
    addAnswer(dialog, "Drop and Run", [done] { done(false); });
    // Called only after this dialog has closed, since it may open another.
    QObject::connect(dialog, &QDialog::accepted, dialog, [done] { done(true); });
    dialog->ask([] { return Result<>(); });
}

} // namespace twinbench
