#include "ui/dialogs/settings_search_dialog.h"

#include "models/common/text.h"
#include "models/editor/plan_edits.h"
#include "models/editor/typed_fields.h"
#include "models/plan/reference_model.h"
#include "models/plan/spelling.h"
#include "models/plan/tuning_plan.h"
#include "ui/common/widget_parts.h"
#include "ui/dialogs/program_field.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

namespace twinbench {

SettingsSearchDialog::SettingsSearchDialog(QWidget* parent, const Catalogue& catalogue, const Plan& current)
    : FormDialog(
          parent, "Which settings?", "Find the Best",
          "Each combination takes turns with the settings that you use today. The likeliest is then confirmed on "
          "fresh launches, so that luck cannot win."),
      m_choices(modelChoices(catalogue)), m_model(choiceBox("Model and server", 30)), m_goal(new QComboBox),
      m_offers(new QGridLayout)
{
    for (const ModelChoice& choice : std::as_const(m_choices))
        m_model->addItem(choiceTitle(choice));
    m_model->setCurrentIndex(indexOfPlannedModel(m_choices, current));
    m_model->setMaxVisibleItems(20);
    addRow("Model and server", m_model);
    m_goal->addItems({"Decode", "Prefill", "The time to first token", "An agent's turns"});
    addRow("Make faster", m_goal);
    // The reference model is there for a first look, which should be quick.
    const bool isFirstLook = m_choices.at(m_model->currentIndex()).info.id.startsWith(referencePrefix);
    m_context = addLine("At a context of", isFirstLook ? "1K" : "4K", "The length of your usual prompt, such as 16K");
    m_arguments = addLine("Today's arguments", {});
    m_offers->setContentsMargins({});
    m_offers->setColumnStretch(2, 1);
    auto* offers = new QWidget;
    offers->setLayout(m_offers);
    addRow("Settings to try", offers);
    m_others = addLine("Other flags to try", {});
    m_text = addLine("Your own text", {});
    m_budget = addNumber("Time budget", qRound(TuneOptions().budgetMinutes), 1, limits::maxBudgetMinutes, " minutes");
    m_size = addNote({});
    m_size->setAccessibleName("Size of the search");
    QPushButton* choose = buttons()->addButton("Choose Text…", QDialogButtonBox::ResetRole);
    QPushButton* toGrid = buttons()->addButton("Put All in the Grid", QDialogButtonBox::ActionRole);
    toGrid->setAutoDefault(false);
    choose->setAutoDefault(false);
    toGrid->setToolTip("Makes a plan with a row for each combination, to measure them all alike and at any contexts.");
    setMinimumWidth(760);

    connect(choose, &QPushButton::clicked, this, [this] {
        if (const QString path = QFileDialog::getOpenFileName(this, "Choose Text"); !path.isEmpty())
            m_text->setText(path);
    });
    connect(toGrid, &QPushButton::clicked, this, &SettingsSearchDialog::gridRequested);
    connect(m_model, &QComboBox::currentIndexChanged, this, &SettingsSearchDialog::followModel);
    connect(m_goal, &QComboBox::currentIndexChanged, this, &SettingsSearchDialog::showOffers);
    for (const QLineEdit* field : {m_context, m_arguments, m_text})
        connect(field, &QLineEdit::textChanged, this, &SettingsSearchDialog::showOffers);
    connect(m_others, &QLineEdit::textChanged, this, &SettingsSearchDialog::showSize);
    followModel();
}

void SettingsSearchDialog::followModel()
{
    const bool isLaunched = m_choices.at(m_model->currentIndex()).server.isLaunched();
    for (const auto& [field, hint] :
         {std::pair(m_arguments, "Optional: the baseline, such as -t 8. Empty: the defaults"),
          {m_others, "Optional, such as -t 4,8 --no-mmap"}}) {
        field->setEnabled(isLaunched);
        field->setPlaceholderText(isLaunched ? hint : onlyIfLaunched);
    }
    m_server.reset();
    showOffers();
    emit modelChanged();
}

void SettingsSearchDialog::setServer(const Result<InstalledServer>& server)
{
    m_server = server;
    showOffers();
}

void SettingsSearchDialog::showOffers()
{
    const bool isForTurn = static_cast<TuneGoal>(m_goal->currentIndex()) == TuneGoal::Turn;
    m_text->setPlaceholderText(isForTurn ? "Optional: a trace. Empty: the built-in conversation"
                                         : "Optional: a long text file. Empty: code, prose and three more kinds");
    const auto search = baseline();
    // While a field is half typed, the offers stay as they are.
    if (!search && m_server && !m_lines.isEmpty())
        return showSize();
    const QList<OfferedSetting> offers =
        search && m_server && *m_server ? offeredSettings(*search, **m_server) : QList<OfferedSetting>();
    QMap<QString, QString> typedValues;
    QMap<QString, bool> chosenTicks;
    for (const Line& line : std::exchange(m_lines, {})) {
        if (line.values->isModified())
            typedValues[line.setting.tag] = line.values->text();
        if (line.tick->property("wasClicked").toBool())
            chosenTicks[line.setting.tag] = line.tick->isChecked();
    }
    while (const QLayoutItem* item = m_offers->takeAt(0)) {
        delete item->widget();
        delete item;
    }
    QWidget* before = m_arguments;
    for (const OfferedSetting& offer : offers) {
        const QString& tag = offer.setting.tag;
        const Line line{offer.setting, new QCheckBox(capitalized(tag)),
                        new QLineEdit(typedValues.value(tag, offer.setting.values.join(", ")))};
        line.tick->setChecked(chosenTicks.value(tag, offer.suitsGoal));
        line.tick->setProperty("wasClicked", chosenTicks.contains(tag));
        line.values->setModified(typedValues.contains(tag));
        line.values->setAccessibleName(capitalized(tag) + " values");
        line.values->setMinimumWidth(line.values->fontMetrics().horizontalAdvance("256, 1024, 2048, 4096, 8192"));
        line.values->setCursorPosition(0);
        QLabel* name = quietLabel();
        name->setText(offer.setting.place == SettingPlace::Args ? offer.setting.names.join(' ')
                                                                : offer.setting.names.last());
        const auto row = static_cast<int>(m_lines.size());
        int column = 0;
        for (QWidget* part : std::initializer_list<QWidget*>{line.tick, line.values, name}) {
            part->setToolTip(offer.explanation);
            m_offers->addWidget(part, row, column++);
        }
        setTabOrder(before, line.tick);
        setTabOrder(line.tick, before = line.values);
        connect(line.tick, &QCheckBox::clicked, this, [tick = line.tick] { tick->setProperty("wasClicked", true); });
        connect(line.tick, &QCheckBox::toggled, this, &SettingsSearchDialog::showSize);
        connect(line.values, &QLineEdit::textEdited, line.tick, [tick = line.tick] { tick->setChecked(true); });
        connect(line.values, &QLineEdit::textChanged, this, &SettingsSearchDialog::showSize);
        m_lines << line;
    }
    if (offers.isEmpty()) {
        const QString why = !m_server    ? "Asking the server which settings it has…"
                            : !*m_server ? m_server->error().message()
                            : search     ? nothingOnOffer(*search).message()
                                         : search.error().message();
        m_offers->addWidget(quietParagraph("No settings", why), 0, 0, 1, 3);
    }
    showSize();
}

void SettingsSearchDialog::showSize()
{
    const auto search = plan();
    m_size->setText(!search ? QString()
                            : text("%1 that can start. The search ends sooner if it has its answer.",
                                   counted(search->rows.size() - 1, "combination")));
}

Plan SettingsSearchDialog::planOfModel() const
{
    return withModels({}, {m_choices.at(m_model->currentIndex())});
}

Result<Plan> SettingsSearchDialog::baseline() const
{
    const auto context = parseTier(m_context->text());
    if (!context)
        return errorIn(m_context, context.error());
    if (const auto limit = m_choices.at(m_model->currentIndex()).info.contextLimit; limit && *context > *limit)
        return errorIn(m_context, {text("This model's context window ends at %1.", tierText(*limit)), "Choose less."});
    const auto arguments = parseArguments(m_arguments->isEnabled() ? m_arguments->text() : QString());
    if (!arguments)
        return errorIn(m_arguments, arguments.error());
    Plan search = baselinePlan(m_choices.at(m_model->currentIndex()), *arguments,
                               static_cast<TuneGoal>(m_goal->currentIndex()), *context);
    search.promptFile = m_text->text().trimmed();
    search.tune->budgetMinutes = m_budget->value();
    return search;
}

Result<Plan> SettingsSearchDialog::plan() const
{
    const auto search = baseline();
    if (!search)
        return search;
    Variations variations;
    for (const Line& line : m_lines) {
        if (!line.tick->isChecked())
            continue;
        const auto values = parseSettingValues(line.values->text());
        if (!values)
            return errorIn(line.values, values.error());
        variations.emplace_back(line.setting).values = *values;
    }
    const auto others = parseOtherSettings(m_others->isEnabled() ? m_others->text() : QString());
    if (!others)
        return errorIn(m_others, others.error());
    if (!m_server && others->isEmpty())
        return Error{"The server has not said yet which settings it has.", "Try again in a moment."};
    return planOfSearch(*search, variations + *others);
}

} // namespace twinbench
