#include "ui/dialogs/question_dialog.h"

#include "models/common/text.h"
#include "models/editor/plan_edits.h"
#include "models/editor/setup_variants.h"
#include "models/editor/typed_fields.h"
#include "ui/common/layouts.h"
#include "ui/common/widget_parts.h"
#include "ui/dialogs/program_field.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>

namespace twinbench {

QuestionDialog::QuestionDialog(QWidget* parent, const Catalogue& catalogue, const Plan& current)
    : FormDialog(
          parent, "Is B really faster than A?", "Run",
          text("Give B another build, server, quant or setting. A and B take turns, %1 times each, so that a lucky "
               "start or a machine that warms up cannot pass for a difference.",
               launchesOfAQuestion)),
      m_choices(modelChoices(catalogue))
{
    auto* grid = new QGridLayout;
    grid->setContentsMargins({});
    grid->setHorizontalSpacing(12);
    grid->setVerticalSpacing(8);
    int line = 0;
    for (const char* label : {"Model and server:", "Program:", "Arguments:", "Request fields:", "Prompt lengths:"})
        grid->addWidget(new PlainLabel(label), ++line, 0, Qt::AlignRight | Qt::AlignVCenter);
    const int model = indexOfPlannedModel(m_choices, current);
    m_a = addColumn(*grid, 1, "A", model);
    m_b = addColumn(*grid, 2, "B", model);
    m_tiers = new QLineEdit("512, 2K");
    m_tiers->setAccessibleName("Prompt lengths");
    m_tiers->setPlaceholderText("Such as 1K, 16K");
    m_cost = quietLabel();
    m_cost->setAccessibleName("Time to run");
    grid->addWidget(m_tiers, line, 1);
    grid->addWidget(m_cost, line, 2);
    auto* fields = new QWidget;
    fields->setLayout(grid);
    addWide("A and B", fields);
    m_a.model->setFocus();
    setMinimumWidth(800);

    connect(m_tiers, &QLineEdit::textChanged, this, &QuestionDialog::changed);
    connect(m_a.model, &QComboBox::currentIndexChanged, this, &QuestionDialog::followModels);
    connect(m_b.model, &QComboBox::currentIndexChanged, this, [this](int index) {
        m_bFollowsA = index == m_a.model->currentIndex();
        followModels();
    });
    followModels();
}

QuestionDialog::Column QuestionDialog::addColumn(QGridLayout& grid, int column, const QString& side, int model)
{
    const Column fields{choiceBox("Model of " + side, 20), new ProgramField("Program of " + side), new QLineEdit,
                        new QLineEdit};
    for (const ModelChoice& choice : std::as_const(m_choices))
        fields.model->addItem(choiceTitle(choice));
    fields.model->setCurrentIndex(model);
    fields.model->setMaxVisibleItems(20);
    fields.arguments->setAccessibleName("Arguments of " + side);
    fields.request->setAccessibleName("Request fields of " + side);
    fields.request->setPlaceholderText(R"(Optional, such as {"num_draft_tokens": 4})");
    QLabel* heading = titleLabel(1);
    heading->setText(side);
    int line = 0;
    for (QWidget* field : QList<QWidget*>{heading, fields.model, fields.program, fields.arguments, fields.request})
        grid.addWidget(field, line++, column);
    grid.setColumnStretch(column, 1);
    for (const QLineEdit* typed : {fields.program->line(), fields.arguments, fields.request})
        connect(typed, &QLineEdit::textChanged, this, &QuestionDialog::changed);
    return fields;
}

void QuestionDialog::followModels()
{
    if (m_bFollowsA)
        m_b.model->setCurrentIndex(m_a.model->currentIndex());
    for (const Column& column : {m_a, m_b}) {
        const ServerSpec& server = m_choices.at(column.model->currentIndex()).server;
        column.program->setEnabled(server.isLaunched());
        column.program->line()->setPlaceholderText(server.launch.value(0, "The server is running already"));
        column.arguments->setEnabled(server.isLaunched());
        column.arguments->setPlaceholderText(server.isLaunched() ? "Optional, such as -ub 2048" : onlyIfLaunched);
    }
    emit changed();
}

Result<Contender> QuestionDialog::contenderOf(const Column& column) const
{
    const auto arguments = parseArguments(column.arguments->isEnabled() ? column.arguments->text() : QString());
    if (!arguments)
        return errorIn(column.arguments, arguments.error());
    if (const auto variants = variantsOf({.args = *arguments}); !variants || variants->size() > 1)
        return errorIn(column.arguments, {"A flag has several values, and the server would take only the first.",
                                          "Give A one value and B another."});
    const auto request = parseRequestFields(column.request->text());
    if (!request)
        return errorIn(column.request, request.error());
    return Contender{m_choices[column.model->currentIndex()],
                     {.args = *arguments, .request = *request, .program = column.program->program()}};
}

Result<Plan> QuestionDialog::plan() const
{
    const auto a = contenderOf(m_a);
    const auto b = contenderOf(m_b);
    const auto tiers = withTypedTiers({}, m_tiers->text());
    if (!a || !b)
        return a ? b.error() : a.error();
    if (!tiers)
        return errorIn(m_tiers, tiers.error());
    return planOfQuestion(*a, *b, tiers->contexts);
}

void QuestionDialog::showCost(const QString& words)
{
    m_cost->setText(words);
}

} // namespace twinbench
