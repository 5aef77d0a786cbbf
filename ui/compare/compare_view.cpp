#include "ui/compare/compare_view.h"

#include "models/common/text.h"
#include "models/compare/settlement.h"
#include "ui/common/banner.h"
#include "ui/common/layouts.h"
#include "ui/common/theme.h"
#include "ui/common/widget_parts.h"
#include "ui/compare/compare_details.h"
#include "ui/compare/machines_strip.h"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QPushButton>

namespace twinbench {

bool hasReport(const SideBySide& content)
{
    if (content.sessions.size() == 1)
        return content.sessions.first()->plan().asksWhichIsFaster() && content.choice.baseline == 0;
    return content.sessions.size() > 1 && !content.isJoined();
}

CompareView::CompareView(QWidget* parent)
    : QWidget(parent), m_choices(new QWidget), m_baseline(choiceBox("Baseline", 11)),
      m_against(choiceBox("Compared", 11)), m_margin(new QDoubleSpinBox), m_pair(new QPushButton("Pair Rows…")),
      m_export(new QPushButton("Report…")), m_machines(new MachinesStrip),
      m_notes(new Banner("Problems with the files")), m_message(paragraph("message")),
      m_headline(paragraph("headline")), m_caveats(quietParagraph("caveats")),
      m_otherHeadlines(paragraph("otherHeadlines")), m_differences(paragraph("differences")),
      m_hint(new Banner("Hint")), m_details(new CompareDetails), m_footnote(paragraph("footnote")),
      m_settle(new QPushButton("Settle It…"))
{
    setAccessibleName("Compare");
    m_message->setAlignment(Qt::AlignCenter);
    m_message->setMargin(60);
    m_message->setFont(scaledFont(font(), 1.15));
    m_message->setForegroundRole(QPalette::PlaceholderText);
    m_answer = makeAnswer();
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    setLayout(down({down({makeToolbar(), m_machines, m_notes}, 10, {16, 10, 16, 10}), {m_message, 1}, {m_answer, 1}}));
    setContent(std::make_shared<SideBySide>());
}

QLayout* CompareView::makeToolbar()
{
    auto* sessions = new QPushButton("Sessions…");
    auto* runOn = new QPushButton("Run on…");
    runOn->setToolTip("Runs the plan in the grid on several machines at once, through ssh.");
    m_margin->setAccessibleName("Margin");
    m_margin->setToolTip("Speeds that are shown to lie this close count as the same.");
    m_margin->setDecimals(1);
    m_margin->setRange(0.1, 50);
    m_margin->setSuffix("%");
    m_margin->setValue(defaultMargin * 100);
    m_margin->setKeyboardTracking(false);
    m_choices->setLayout(across({new PlainLabel(" Baseline"),
                                 {m_baseline, 1},
                                 new PlainLabel("and"),
                                 {m_against, 1},
                                 new PlainLabel(" Margin"),
                                 m_margin}));

    connect(sessions, &QPushButton::clicked, this, &CompareView::sessionsRequested);
    connect(runOn, &QPushButton::clicked, this, &CompareView::runOnRequested);
    connect(m_pair, &QPushButton::clicked, this, &CompareView::pairingRequested);
    connect(m_export, &QPushButton::clicked, this, &CompareView::exportRequested);
    connect(m_baseline, &QComboBox::activated, this, &CompareView::emitChoice);
    connect(m_against, &QComboBox::activated, this, &CompareView::emitChoice);
    connect(m_margin, &QDoubleSpinBox::valueChanged, this, &CompareView::emitChoice);
    return across({sessions, {m_choices, 8}, BoxItem::space(), m_pair, m_export, runOn});
}

QWidget* CompareView::makeAnswer()
{
    m_headline->setFont(scaledFont(font(), 1.4, QFont::DemiBold));
    m_footnote->setFont(scaledFont(font(), 0.92));
    m_settle->setToolTip("Measures the launches that the unresolved ratios need. It says first how long that takes.");
    connect(m_settle, &QPushButton::clicked, this, [this] { emit settlingRequested(nullptr); });
    connect(m_details, &CompareDetails::settlingRequested, this, &CompareView::settlingRequested);
    return panelOf(down({down({m_headline, m_caveats, m_differences, m_hint, m_otherHeadlines}, 6, {16, 2, 16, 10}),
                         hairline(),
                         {m_details, 1},
                         hairline(),
                         across({{m_footnote, 1}, m_settle}, 12, {16, 8, 16, 8})}));
}

void CompareView::setContent(std::shared_ptr<const SideBySide> content, const QStringList& notes, bool growing)
{
    const SessionComparison* comparison = content->comparison();
    m_notes->setMessage(notes.join('\n'));
    if (!comparison) {
        return showMessage(
            content->sessions.isEmpty()
                ? "A figure means little alone, and a lot beside its twin's.\n\nChoose saved sessions with "
                  "Sessions…, or measure several machines at once with Run on…\n\nFor two builds, engines or settings, "
                  "choose File ▸ Is B Really Faster Than A?"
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
    offerActions(*content);

    QStringList others;
    for (const SessionComparison& other : content->comparisons) {
        if (&other != comparison)
            others << oneLine(other.headline, 140);
    }
    m_headline->setText(comparison->answer);
    setTextOrHide(m_caveats, comparison->headline.mid(comparison->answer.size()).trimmed());
    setTextOrHide(m_otherHeadlines, others.join('\n'));
    setTextOrHide(m_differences, (differencesSentence(*comparison) + ' ' + oneLine(comparison->contract)).trimmed());
    m_hint->setMessage(comparison->hint ? hintText(*comparison->hint) : QString(), Banner::Tone::Note);
    const Settlement settlement = settlementOf(*comparison);
    m_footnote->setText(((growing ? "Still measuring." : settlement.sentence()) + ' ' + launchCaveat).trimmed());
    m_settle->setVisible(settlement.settled > 0 && !growing);
    m_details->setContent(std::move(content), growing);
}

void CompareView::offerActions(const SideBySide& content)
{
    m_pair->setVisible(content.sessions.size() > 1);
    m_pair->setEnabled(!content.isJoined());
    m_pair->setToolTip(content.isJoined() ? "Rows are paired by hand between two single sessions." : "");
    m_export->setText(hasReport(content) ? "Report…" : "Export Table…");
    m_export->setToolTip(hasReport(content)
                             ? "A report, a chart, or every cell's ratio, interval and verdict."
                             : "Every cell's ratio, interval and verdict, as shown. A report needs one session on each "
                               "side. A chart is exported from its context menu.");
}

void CompareView::showMessage(const QString& message)
{
    setTextOrHide(m_message, message);
    for (QWidget* part : QList<QWidget*>{m_choices, m_answer, m_pair, m_export})
        part->hide();
}

void CompareView::showEvent(QShowEvent*)
{
    emit shown();
}

void CompareView::emitChoice()
{
    CompareChoice choice{m_baseline->currentIndex(), m_against->currentIndex(), m_margin->value() / 100};
    // If the analyst chose the same session for both sides, the two sides are swapped instead.
    if (choice.baseline == choice.against)
        choice = {m_choice.against, m_choice.baseline, choice.margin};
    m_choice = choice;
    emit choiceChanged(choice);
}

} // namespace twinbench
