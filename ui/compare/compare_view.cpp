#include "ui/compare/compare_view.h"

#include "models/common/text.h"
#include "models/compare/verdicts.h"
#include "ui/common/theme.h"
#include "ui/compare/compare_details.h"
#include "ui/compare/machines_strip.h"
#include "ui/compare/parts.h"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QPushButton>
#include <QVBoxLayout>

namespace twinbench {

CompareView::CompareView(QWidget* parent)
    : QWidget(parent), m_choices(new QWidget), m_baseline(choiceBox("Baseline", 11)),
      m_against(choiceBox("Compared", 11)), m_margin(new QDoubleSpinBox), m_pair(new QPushButton("Pair Rows…")),
      m_export(new QPushButton("Export…")), m_machines(new MachinesStrip), m_notes(paragraph("notes")),
      m_message(paragraph("message")), m_headline(paragraph("headline")), m_otherHeadlines(paragraph("otherHeadlines")),
      m_differences(paragraph("differences")), m_hint(paragraph("hint")), m_details(new CompareDetails),
      m_footnote(paragraph("footnote")), m_moreTrials(new QPushButton("Run More Trials…"))
{
    setAccessibleName("Compare");
    m_message->setAlignment(Qt::AlignCenter);
    m_message->setMargin(60);
    m_message->setFont(scaledFont(font(), 1.15));
    m_message->setForegroundRole(QPalette::PlaceholderText);
    m_answer = makeAnswer();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(14, 10, 14, 10);
    layout->setSpacing(10);
    layout->addLayout(makeToolbar());
    layout->addWidget(m_machines);
    layout->addWidget(m_notes);
    layout->addWidget(m_message, 1);
    layout->addWidget(m_answer, 1);
    setContent(std::make_shared<SideBySide>());
}

QLayout* CompareView::makeToolbar()
{
    auto* sessions = new QPushButton("Sessions…");
    auto* runOn = new QPushButton("Run on…");
    runOn->setToolTip("Runs the plan in the grid on several machines at once, through ssh.");
    m_export->setToolTip("A report, a chart, or every cell's ratio, interval and verdict.");
    m_margin->setAccessibleName("Margin");
    m_margin->setToolTip("Speeds that are shown to lie this close count as the same.");
    m_margin->setDecimals(1);
    m_margin->setRange(0.1, 50);
    m_margin->setSuffix("%");
    m_margin->setValue(defaultMargin * 100);
    m_margin->setKeyboardTracking(false);
    auto* choices = new QHBoxLayout(m_choices);
    choices->setContentsMargins({});
    for (QWidget* part :
         QList<QWidget*>{m_against, new PlainLabel("against"), m_baseline, new PlainLabel("  Margin"), m_margin})
        choices->addWidget(part, qobject_cast<QComboBox*>(part) ? 1 : 0);
    m_baseline->setToolTip("The baseline");
    auto* toolbar = new QHBoxLayout;
    toolbar->addWidget(sessions);
    toolbar->addWidget(m_choices, 8);
    toolbar->addStretch(1);
    for (QPushButton* button : {m_pair, m_export, runOn})
        toolbar->addWidget(button);

    connect(sessions, &QPushButton::clicked, this, &CompareView::sessionsRequested);
    connect(runOn, &QPushButton::clicked, this, &CompareView::runOnRequested);
    connect(m_pair, &QPushButton::clicked, this, &CompareView::pairingRequested);
    connect(m_export, &QPushButton::clicked, this, &CompareView::exportRequested);
    connect(m_baseline, &QComboBox::activated, this, &CompareView::tellChoice);
    connect(m_against, &QComboBox::activated, this, &CompareView::tellChoice);
    connect(m_margin, &QDoubleSpinBox::valueChanged, this, &CompareView::tellChoice);
    return toolbar;
}

QWidget* CompareView::makeAnswer()
{
    m_headline->setFont(scaledFont(font(), 1.4, QFont::DemiBold));
    m_footnote->setFont(scaledFont(font(), 0.92));
    connect(m_moreTrials, &QPushButton::clicked, this, &CompareView::moreTrialsRequested);
    auto* footer = new QHBoxLayout;
    footer->addWidget(m_footnote, 1);
    footer->addWidget(m_moreTrials);
    auto* answer = new QWidget;
    auto* layout = new QVBoxLayout(answer);
    layout->setContentsMargins({});
    layout->setSpacing(6);
    for (QLabel* words : {m_headline, m_differences, m_hint, m_otherHeadlines})
        layout->addWidget(words);
    layout->addSpacing(2);
    layout->addWidget(m_details, 1);
    layout->addLayout(footer);
    return answer;
}

void CompareView::setContent(std::shared_ptr<const SideBySide> content, const QStringList& notes)
{
    const SessionComparison* comparison = content->comparison();
    say(m_notes, notes.join('\n'));
    if (!comparison) {
        return showMessage(
            content->sessions.isEmpty()
                ? "A figure means little alone, and a lot beside its twin's.\n\nChoose saved sessions with "
                  "Sessions…, or measure several machines at once with Run on…"
                : "This session has only one row. Choose a second session to set it against.");
    }
    m_choice = content->choice;
    offerChoices(m_baseline, content->choices);
    offerChoices(m_against, content->choices);
    m_baseline->setCurrentIndex(m_choice.baseline);
    m_against->setCurrentIndex(m_choice.against);
    m_message->hide();
    for (QWidget* part : QList<QWidget*>{m_choices, m_answer, m_export})
        part->show();
    m_pair->setVisible(content->sessions.size() > 1);

    QStringList others;
    for (const SessionComparison& other : content->comparisons) {
        if (&other != comparison)
            others << oneLine(other.headline, 140);
    }
    m_headline->setText(comparison->headline);
    say(m_otherHeadlines, others.join('\n'));
    say(m_differences, (differencesSentence(*comparison) + ' ' + oneLine(comparison->contract)).trimmed());
    say(m_hint, comparison->hint ? hintText(*comparison->hint) : QString());
    const Settlement settlement = settlementOf(*comparison);
    m_footnote->setText((settlement.sentence() + ' ' + oneSessionCaveat).trimmed());
    m_moreTrials->setVisible(settlement.settled > 0);
    m_details->setContent(std::move(content));
}

void CompareView::showMessage(const QString& message)
{
    say(m_message, message);
    for (QWidget* part : QList<QWidget*>{m_choices, m_answer, m_pair, m_export})
        part->hide();
}

void CompareView::showEvent(QShowEvent*)
{
    emit shown();
}

void CompareView::tellChoice()
{
    CompareChoice choice{m_baseline->currentIndex(), m_against->currentIndex(), m_margin->value() / 100};
    // Choosing one side for the other's place swaps the two.
    if (choice.baseline == choice.against)
        choice = {m_choice.against, m_choice.baseline, choice.margin};
    m_choice = choice;
    emit choiceChanged(choice);
}

} // namespace twinbench
