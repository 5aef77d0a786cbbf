#include "ui/export/heading_fields.h"

#include <QComboBox>
#include <QLineEdit>

namespace twinbench {

HeadingFields::HeadingFields(QWidget* parent, const Figure& initial)
    : QObject(parent), m_lines{{{nullptr, initial.title}, {nullptr, initial.subtitle}, {nullptr, initial.credit}}},
      m_footer(new QComboBox(parent))
{
    for (Line& line : m_lines) {
        line.field = new QLineEdit(line.own.value_or(QString()), parent);
        line.field->setPlaceholderText("None");
        line.field->setCursorPosition(0);
        connect(line.field, &QLineEdit::textChanged, this, [this, &line](const QString& typed) {
            line.own = typed.trimmed() == line.automatic ? std::nullopt : std::optional(typed.trimmed());
            emit changed();
        });
    }
    m_footer->addItems({"One line", "With machine, server and date", "None"});
    m_footer->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_footer->setMinimumContentsLength(22);
    m_footer->setCurrentIndex(static_cast<int>(initial.footer));
    connect(m_footer, &QComboBox::currentIndexChanged, this, &HeadingFields::changed);
}

QList<std::pair<QString, QWidget*>> HeadingFields::labelled() const
{
    return {{"Title", m_lines[0].field},
            {"Subtitle", m_lines[1].field},
            {"Credit", m_lines[2].field},
            {"Footer", m_footer}};
}

void HeadingFields::setAutomatic(const PictureHeadings& automatic)
{
    const std::array words{automatic.title, automatic.subtitle, automatic.credit};
    for (size_t index = 0; index < m_lines.size(); ++index) {
        Line& line = m_lines[index];
        // A picture that was drawn under the analyst's own words tells nothing of the automatic ones.
        if (line.own == words[index])
            continue;
        line.automatic = words[index];
        if (!line.own && line.field->text().trimmed() != words[index]) {
            const QSignalBlocker quiet(line.field);
            line.field->setText(words[index]);
            line.field->setCursorPosition(0);
        }
    }
}

Figure HeadingFields::applyTo(Figure figure) const
{
    figure.title = m_lines[0].own;
    figure.subtitle = m_lines[1].own;
    figure.credit = m_lines[2].own;
    figure.footer = static_cast<Footer>(m_footer->currentIndex());
    return figure;
}

} // namespace twinbench
