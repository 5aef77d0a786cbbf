#include "ui/common/banner.h"

#include "ui/common/glyphs.h"
#include "ui/common/layouts.h"
#include "ui/common/plain_label.h"

#include <QPainter>
#include <QToolButton>

namespace twinbench {

Banner::Banner(const QString& accessibleName) : m_label(new PlainLabel)
{
    setAccessibleName(accessibleName);
    m_label->setWordWrap(true);
    m_label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_label->setMinimumWidth(100);
    setLayout(across({{m_label, 1}}, 8, {16, 6, 16, 6}));
    hide();
}

void Banner::setMessage(const QString& message, Tone tone)
{
    if (message == m_label->text() && tone == m_tone)
        return;
    m_tone = tone;
    m_label->setText(message);
    m_label->setIndent(tone == Tone::Warning ? 22 : 0);
    setAccessibleDescription(message);
    setVisible(!message.isEmpty());
    update();
}

QString Banner::message() const
{
    return m_label->text();
}

QAbstractButton* Banner::addButton(QAction* action)
{
    QAbstractButton* button = buttonFor(action);
    layout()->addWidget(button);
    return button;
}

void Banner::addDismissButton()
{
    auto* button = new QToolButton;
    button->setAutoRaise(true);
    button->setIcon(glyphIcon(Glyph::Close));
    button->setIconSize({12, 12});
    button->setAccessibleName("Dismiss");
    layout()->addWidget(button);
    connect(button, &QToolButton::clicked, this, [this] { setMessage({}); });
}

void Banner::paintEvent(QPaintEvent*)
{
    const Theme theme(palette());
    QPainter painter(this);
    painter.fillRect(rect(), blend(theme.background, m_tone == Tone::Warning ? QColor(0xF2B134) : theme.accent,
                                   m_tone == Tone::Warning ? 0.17 : 0.09));
    if (m_tone == Tone::Warning)
        paintGlyph(painter, Glyph::Flagged, QRectF(16, height() / 2.0 - 7.5, 14, 14), theme.warning);
}

} // namespace twinbench
