#include "ui/dialogs/plan_dialogs.h"

#include "models/common/text.h"
#include "models/editor/setup_variants.h"
#include "models/editor/typed_fields.h"
#include "models/plan/spelling.h"
#include "models/plan/tuning_plan.h"
#include "ui/common/widget_parts.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/dialogs/play_fields.h"
#include "ui/dialogs/program_field.h"
#include "ui/dialogs/quality_fields.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QtMath>

namespace twinbench {
namespace {

/// Returns the reason for a refused edit, so that the dialog shows it. The page's own banner would be hidden behind the
/// dialog.
Result<> applyEdit(SweepDocument& document, const QString& label, const Plan& plan)
{
    if (auto allowed = document.allows(plan); !allowed)
        return allowed;
    document.edit(label, plan);
    return {};
}

template <class T>
std::optional<Error> take(T& into, const Result<T>& parsed, const QLineEdit* field)
{
    if (!parsed)
        return errorIn(field, parsed.error());
    into = *parsed;
    return std::nullopt;
}

std::optional<Error> firstOf(std::initializer_list<std::optional<Error>> errors)
{
    const auto* found = std::find_if(errors.begin(), errors.end(), [](const auto& error) { return error.has_value(); });
    return found == errors.end() ? std::nullopt : *found;
}

QList<std::optional<RowOrder>> offeredOrders()
{
    return {std::nullopt, RowOrder::ByRow, RowOrder::Alternate};
}

/// The first variant takes the row's place, and the others are new rows.
Result<Plan> withVariants(Plan plan, RowSpec row)
{
    const auto variants = variantsOf(row.setup);
    if (!variants)
        return variants.error();
    for (const Setup& setup : *variants) {
        row.setup = setup;
        for (const RowSpec& other : std::as_const(plan.rows)) {
            if ((row.key.isEmpty() || other.key != row.key) && other.setup.label() == setup.label() &&
                std::tie(other.server, other.id, other.model, other.quant) ==
                    std::tie(row.server, row.id, row.model, row.quant))
                return Error{"Another row of this model has the same setup.",
                             "Change a setting, or give this one a name."};
        }
        plan = withRow(std::move(plan), row);
        row = copyAsNewSetup(row);
    }
    return plan;
}

QString numberText(std::optional<double> number)
{
    return number > 0 ? QString::number(*number) : QString();
}

} // namespace

void openRowDialog(QWidget* parent, SweepDocument& document, const RowSpec& row)
{
    const bool isNew = row.key.isEmpty();
    const bool launched = document.plan().servers.value(row.server).isLaunched();
    const ModelLabel label = document.labelOf(row);
    auto* dialog = new FormDialog(parent, isNew ? "New Setup" : "Edit Row", isNew ? "Add Row" : "OK",
                                  text("%1 on %2", oneLine(row.id, 160), oneLine(row.server, 60)));
    QLineEdit* name = dialog->addLine("Setup name", row.setup.name, "Optional: without one, its settings name it");
    auto* program = new ProgramField("Program", row.setup.program);
    program->line()->setPlaceholderText(document.plan().servers.value(row.server).launch.value(0, onlyIfLaunched));
    program->setToolTip("Another build of the server, for this row alone.");
    program->setEnabled(launched);
    dialog->addRow("Program", program);
    QLineEdit* arguments = dialog->addLine("Arguments", argumentsText(row.setup.args),
                                           launched ? "Such as -fa on, or -ub 256,512 for a row each" : onlyIfLaunched);
    QLabel* lists = dialog->addNote({});
    lists->setAccessibleName("Listed values");
    const auto explainLists = [lists](const QString& typed) {
        const auto words = parseArguments(typed);
        setTextOrHide(lists, words ? listedValuesNote(*words) : QString());
    };
    QObject::connect(arguments, &QLineEdit::textChanged, lists, explainLists);
    explainLists(arguments->text());
    QLineEdit* environment =
        dialog->addLine("Environment", pairsText(row.setup.env), launched ? "Such as NAME=value" : onlyIfLaunched);
    QLineEdit* request = dialog->addLine("Request fields", QString::fromUtf8(row.setup.request),
                                         R"(JSON for each request, such as {"num_draft_tokens": 4})");
    QLineEdit* tags = dialog->addLine("Tags", pairsText(row.setup.tags), "Labels to chart by, such as workers=3");
    QLineEdit* model = dialog->addLine("Model label", row.model, label.model);
    QLineEdit* quant = dialog->addLine("Quant label", row.quant, label.quant);
    auto* evict = new QCheckBox("Read the model from disk each time, not from memory");
    arguments->setEnabled(launched);
    environment->setEnabled(launched);
    evict->setChecked(row.setup.evict);
    evict->setEnabled(isCold(document.plan()));
    evict->setToolTip("Drops the weights from the system's file cache before each cold start.");
    dialog->addRow("Cold starts", evict);
    name->selectAll();
    dialog->ask([=, &document]() -> Result<> {
        RowSpec edited = row;
        Setup& setup = edited.setup;
        edited.model = model->text().trimmed();
        edited.quant = quant->text().trimmed();
        setup.name = name->text().trimmed();
        setup.program = program->program();
        setup.evict = evict->isChecked();
        if (const auto error = firstOf({take(setup.args, parseArguments(arguments->text()), arguments),
                                        take(setup.env, parsePairs(environment->text()), environment),
                                        take(setup.request, parseRequestFields(request->text()), request),
                                        take(setup.tags, parsePairs(tags->text()), tags)}))
            return *error;
        const auto plan = withVariants(document.plan(), edited);
        return plan ? applyEdit(document, isNew ? "Add Setup" : "Edit Row", *plan) : plan.error();
    });
}

void openOptionsDialog(QWidget* parent, SweepDocument& document)
{
    const Plan plan = document.plan();
    QStringList counts;
    for (const int count : plan.concurrency)
        counts << QString::number(count);
    const RepeatUntil repeat = plan.repeatUntil.value_or(RepeatUntil{0, std::max(10, plan.trials)});

    auto* dialog = new FormDialog(parent, "Sweep Options", "OK");
    QLineEdit* name = dialog->addLine("Name", document.name());
    // A launch that is over cannot take more trials.
    const bool hasLaunched = document.state() != SweepDocument::State::Draft && plan.launches > 1;
    QSpinBox* trials = dialog->addNumber(plan.playsConversations() ? "Plays" : "Trials", plan.trials, 1,
                                         hasLaunched ? plan.trials : limits::maxTrials, " per measurement");
    trials->setToolTip("How often each prompt length is timed each time the server starts. The median is shown.");
    QSpinBox* budget = dialog->addNumber("Time budget", qCeil(plan.tune.value_or(TuneOptions()).budgetMinutes), 1,
                                         limits::maxBudgetMinutes, " minutes");
    QSpinBox* launches = dialog->addNumber("Launches", plan.launches, plan.tune ? limits::minConfirmingLaunches : 1,
                                           limits::maxLaunches, plan.tune ? " a side, to confirm" : " of each server");
    dialog->addNote("A server runs a little faster or slower each time it starts. About 5 launches tell a small "
                    "difference from luck; more trials cannot.");
    auto* order = new QComboBox;
    order->addItems({"Automatic: rows take turns if there are several launches", "Finish each row before the next",
                     "Rows take turns, in a new order each round"});
    order->setCurrentIndex(static_cast<int>(offeredOrders().indexOf(plan.order)));
    order->setToolTip("When rows take turns, a machine that warms up or gets busy slows them all alike.");
    dialog->addRow("Order", order);
    const bool hasAgents = plan.workload() == WorkloadKind::Agent;
    QSpinBox* output = dialog->addNumber(hasAgents ? "Usual reply" : "Output length", plan.outputTokens, 1,
                                         limits::maxOutputTokens, " tokens");
    QLineEdit* streams = dialog->addLine(hasAgents ? "Agents" : "Streams", counts.join(", "), "Such as 1, 4, 16");
    if (!plan.playsConversations())
        dialog->addNote("How many requests run at once. Each number is measured.");
    const PlayFields playFields(*dialog, plan);
    const QualityFields qualityFields(*dialog, document);
    QLineEdit* slowest = dialog->addLine("Longest wait", numberText(plan.maxTtftS), "In seconds. Empty: no limit");
    if (!plan.playsConversations())
        dialog->addNote("A prompt length is skipped if its first token would take longer than this.");
    else if (!plan.maxTtftS)
        dialog->hideRow(slowest);
    QLineEdit* cooldown =
        dialog->addLine("Cool-down", numberText(plan.cooldownS), "Seconds to rest between trials. Empty: none");
    QLineEdit* finish = dialog->addLine("Finish by", plan.finishBy.value_or(QTime()).toString("HH:mm"),
                                        "A time, such as 07:00. Empty: no deadline");
    QLineEdit* within = dialog->addLine("Target precision", numberText(repeat.withinPercent),
                                        "In ± percent. Trials are added until it is reached");
    QSpinBox* most = dialog->addNumber("But no more than", repeat.maxTrials, 1, limits::maxTrials, " trials");
    QLineEdit* prompts =
        hasAgents ? dialog->addLine("Trace", plan.promptFile, "agentperf-local, WEKA or Mooncake. Empty: built-in")
                  : dialog->addLine("Prompt file", plan.promptFile, "Your own text. Empty: generated prompts");
    const QString chooseFile = hasAgents ? "Choose Trace" : "Choose Prompt File";
    // Only a draft is named here. A session is renamed with Rename, which appends to its file.
    name->setEnabled(document.state() == SweepDocument::State::Draft);
    most->setEnabled(plan.repeatUntil.has_value());
    QObject::connect(within, &QLineEdit::textChanged, most,
                     [most](const QString& typed) { most->setEnabled(!typed.isEmpty()); });
    QPushButton* choose = dialog->buttons()->addButton(chooseFile + "…", QDialogButtonBox::ResetRole);
    for (QWidget* field : plan.tune ? QList<QWidget*>{order, finish, within, most} : QList<QWidget*>{budget})
        dialog->hideRow(field);
    if (plan.workload() == WorkloadKind::CacheAudit) {
        for (QWidget* field : std::initializer_list<QWidget*>{output, streams, prompts})
            dialog->hideRow(field);
        choose->hide();
    }
    QObject::connect(choose, &QPushButton::clicked, dialog, [dialog, prompts, chooseFile] {
        if (const QString path = QFileDialog::getOpenFileName(dialog, chooseFile); !path.isEmpty())
            prompts->setText(path);
    });
    dialog->ask([=, &document]() -> Result<> {
        Plan edited = document.plan();
        edited.name = name->isEnabled() ? name->text().trimmed() : edited.name;
        edited.trials = trials->value();
        edited.launches = launches->value();
        if (edited.tune && budget->value() != qCeil(edited.tune->budgetMinutes))
            edited.tune->budgetMinutes = budget->value();
        edited.order = offeredOrders().at(order->currentIndex());
        edited.outputTokens = output->value();
        edited.promptFile = prompts->text().trimmed();
        std::optional<double> rest;
        std::optional<double> percent;
        QTime deadline;
        const bool timed = !finish->text().trimmed().isEmpty();
        if (const auto error = firstOf({take(edited.concurrency, parseStreamCounts(streams->text()), streams),
                                        take(edited.maxTtftS, parseAmount(slowest->text(), "s", 1e6), slowest),
                                        take(rest, parseAmount(cooldown->text(), "s", 3600), cooldown),
                                        timed ? take(deadline, parseTimeOfDay(finish->text()), finish) : std::nullopt,
                                        take(percent, parseAmount(within->text(), "%", 100), within)}))
            return *error;
        const Result<PlayOptions> play = playFields.options();
        if (!play)
            return play.error();
        edited.play = *play;
        edited.quality = qualityFields.options();
        edited.cooldownS = rest.value_or(0);
        edited.finishBy = timed ? std::optional(deadline) : std::nullopt;
        edited.repeatUntil.reset();
        if (percent)
            edited.repeatUntil = RepeatUntil{*percent, std::max(most->value(), edited.trials)};
        return applyEdit(document, "Change Options", edited);
    });
}

} // namespace twinbench
