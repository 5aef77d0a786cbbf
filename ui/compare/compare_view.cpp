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
    : QWidget(parent), m_baseline(choiceBox("Baseline", 9)), m_against(choiceBox("Compared", 9)),
      m_margin(new QDoubleSpinBox), m_pair(new QPushButton("Pair Rows…")), m_export(new QPushButton("Report…")),
      m_machines(new MachinesStrip), m_notes(new Banner("Problems with the files")),
      m_message(quietParagraph("message")), m_headline(paragraph("headline")), m_caveats(quietParagraph("caveats")),
      m_differences(quietParagraph("differences")), m_hint(new Banner("Hint")), m_details(new CompareDetails),
      m_footnote(paragraph("footnote")), m_settle(new QPushButton("Settle It…"))
{
    setAccessibleName("Compare");
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    m_toolbar = panelOf(makeToolbar());
    m_empty = makeEmptyPage();
    m_answer = makeAnswer();
    setLayout(down({down({m_toolbar, m_machines, m_notes}, 8, {16, 8, 16, 4}), {m_empty, 1}, {m_answer, 1}}));
    setContent(std::make_shared<SideBySide>());
}

QLayout* CompareView::makeToolbar()
{
    auto* sessions = new QPushButton("Sessions…");
    sessions->setToolTip("Choose which sessions to compare.");
    m_baseline->setToolTip("The baseline, which the other is measured against.");
    m_margin->setAccessibleName("Margin");
    m_margin->setToolTip("Speeds that are shown to lie this close count as the same.");
    m_margin->setDecimals(1);
    m_margin->setRange(0.1, 50);
    m_margin->setSuffix("%");
    m_margin->setValue(defaultMargin * 100);
    m_margin->setKeyboardTracking(false);
    connect(sessions, &QPushButton::clicked, this, &CompareView::sessionsRequested);
    connect(m_pair, &QPushButton::clicked, this, &CompareView::pairingRequested);
    connect(m_export, &QPushButton::clicked, this,
            [this] { m_hasReport ? emit reportRequested() : emit tableRequested(); });
    connect(m_baseline, &QComboBox::activated, this, &CompareView::emitChoice);
    connect(m_against, &QComboBox::activated, this, &CompareView::emitChoice);
    connect(m_margin, &QDoubleSpinBox::valueChanged, this, &CompareView::emitChoice);
    return across({sessions,
                   {m_against, 4},
                   new PlainLabel("against"),
                   {m_baseline, 4},
                   new PlainLabel(" Same if within"),
                   m_margin,
                   BoxItem::space(),
                   m_pair,
                   m_export});
}

QWidget* CompareView::makeEmptyPage()
{
    QLabel* title = titleLabel(1.35);
    title->setText("Compare machines, builds or settings");
    for (QLabel* label : {title, m_message})
        label->setAlignment(Qt::AlignCenter);
    QList<BoxItem> buttons{BoxItem::space()};
    const auto offer = [&](const char* words, const char* tip, void (CompareView::*request)()) {
        auto* button = new QPushButton(words);
        button->setToolTip(tip);
        connect(button, &QPushButton::clicked, this, request);
        buttons << button;
    };
    offer("Choose Sessions…", "Compare sessions that you have measured or imported.", &CompareView::sessionsRequested);
    offer("Test Two Setups…", "Is B really faster than A? Measures two builds, servers or settings in turn.",
          &CompareView::questionRequested);
    offer("Run on Several Machines…", "Runs the Sweep page's plan on several machines at once, through ssh.",
          &CompareView::runOnRequested);
    return panelOf(down({BoxItem::space(), title, m_message, across(buttons << BoxItem::space()), BoxItem::space()}, 14,
                        {40, 0, 40, 60}));
}

QWidget* CompareView::makeAnswer()
{
    m_headline->setFont(scaledFont(font(), 1.25, QFont::DemiBold));
    m_footnote->setFont(scaledFont(font(), 0.92));
    m_footnote->setToolTip(
        "“Unresolved” means that the measurements vary too much to call it faster, slower or the same.");
    m_settle->setToolTip("Measures more, until those have a verdict. It says first how long that takes.");
    connect(m_settle, &QPushButton::clicked, this, [this] { emit settlingRequested(nullptr); });
    connect(m_details, &CompareDetails::settlingRequested, this, &CompareView::settlingRequested);
    m_foot = panelOf(down({hairline(), across({{m_footnote, 1}, m_settle}, 12, {16, 4, 16, 4})}));
    return panelOf(down(
        {down({m_headline, m_caveats, m_differences, m_hint}, 3, {16, 2, 16, 6}), hairline(), {m_details, 1}, m_foot}));
}

void CompareView::setContent(std::shared_ptr<const SideBySide> content, const QStringList& notes, bool growing)
{
    const SessionComparison* comparison = content->comparison();
    m_notes->setMessage(notes.join('\n'));
    if (!comparison) {
        return showMessage(content->sessions.isEmpty()
                               ? "See which is faster, by how much, and what differs between them."
                               : "This session has only one row. Choose a second session to compare it with.");
    }
    m_choice = content->choice;
    offerChoices(m_baseline, content->choices);
    offerChoices(m_against, content->choices);
    m_baseline->setCurrentIndex(m_choice.baseline);
    m_against->setCurrentIndex(m_choice.against);
    m_empty->hide();
    m_toolbar->show();
    m_answer->show();
    offerActions(*content);

    m_headline->setText(comparison->answer);
    setTextOrHide(m_caveats, comparison->headline.mid(comparison->answer.size()).trimmed());
    setTextOrHide(m_differences,
                  (differencesSentence(*comparison) + ' ' + comparison->contract.inPlainWords).trimmed());
    m_hint->setMessage(comparison->hint ? hintText(*comparison->hint) : QString(), Banner::Tone::Note);
    const Settlement settlement = settlementOf(*comparison);
    m_footnote->setText(growing ? "Still measuring." : settlement.sentence());
    m_settle->setVisible(settlement.settled > 0 && !growing);
    m_foot->setVisible(!m_footnote->text().isEmpty());
    m_details->setContent(std::move(content), growing);
}

void CompareView::offerActions(const SideBySide& content)
{
    m_hasReport = hasReport(content);
    m_pair->setVisible(content.sessions.size() > 1);
    m_pair->setEnabled(!content.isJoined());
    m_pair->setToolTip(content.isJoined() ? "Rows can be paired by hand only between two single sessions."
                                          : "Choose which row is compared with which.");
    m_export->setText(m_hasReport ? "Report…" : "Export Table…");
    m_export->setToolTip(m_hasReport
                             ? "A report of this comparison, to share."
                             : "Every ratio, with its interval and verdict. A report needs one session on each side.");
}

PageExports CompareView::exports()
{
    if (m_answer->isHidden())
        return {};
    PageExports offered = m_details->exports();
    if (m_hasReport)
        offered.saveReport = [this] { emit reportRequested(); };
    if (!offered.saveTable)
        offered.saveTable = [this] { emit tableRequested(); };
    return offered;
}

void CompareView::showMessage(const QString& message)
{
    m_message->setText(message);
    m_toolbar->hide();
    m_answer->hide();
    m_empty->show();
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
