#include "ui/sweep/answer_bar.h"

#include "models/common/text.h"
#include "ui/common/glyphs.h"
#include "ui/common/layouts.h"
#include "ui/common/widget_parts.h"

#include <QPushButton>

namespace twinbench {

AnswerBar::AnswerBar()
    : m_sentence(paragraph("Answer")), m_all(new QPushButton), m_comparison(new QPushButton("Show Comparison")),
      m_warnings(new QPushButton)
{
    m_sentence->setFont(scaledFont(font(), 1.2, QFont::DemiBold));
    m_sentence->setMinimumWidth(200);
    // Room for two lines, so that the grid does not move under the pointer when a click changes the sentence.
    m_sentence->setMinimumHeight(2 * m_sentence->fontMetrics().lineSpacing() + 2);
    m_all->setAccessibleName("All answers");
    m_warnings->setAccessibleName("Show warnings");
    m_warnings->setIcon(glyphIcon(Glyph::Flagged));
    setLayout(across({{m_sentence, 1}, m_comparison, m_all, m_warnings}, 8, {16, 0, 16, 2}));
    connect(m_all, &QAbstractButton::clicked, this, &AnswerBar::answersRequested);
    connect(m_comparison, &QAbstractButton::clicked, this, &AnswerBar::comparisonRequested);
    connect(m_warnings, &QAbstractButton::clicked, this, &AnswerBar::warningsRequested);
}

void AnswerBar::setAnswers(const QString& verdict, const QList<ModelAnswers>& answers, bool namesModel,
                           qsizetype warnings)
{
    qsizetype count = 0;
    QString first;
    for (const ModelAnswers& model : answers) {
        if (count == 0 && !model.sentences.isEmpty())
            first = namesModel && !model.model.isEmpty()
                        ? text("%1: %2", oneLine(model.model, 60), model.sentences.first())
                        : model.sentences.first();
        count += model.sentences.size();
    }
    m_sentence->setText(verdict.isEmpty() ? first : verdict);
    m_comparison->setVisible(!verdict.isEmpty());
    m_all->setText(text("All %1 Answers", count));
    m_all->setVisible(count > 1 && verdict.isEmpty());
    m_warnings->setText(counted(warnings, "Warning"));
    m_warnings->setVisible(warnings > 0);
    setVisible(!m_sentence->text().isEmpty() || warnings > 0);
}

} // namespace twinbench
