#include "ui/common/flat_style.h"

#include "ui/common/glyphs.h"

#include <QPainter>
#include <QStyleOption>

namespace twinbench {
namespace {

void paintRounded(QPainter& painter, const QRectF& rect, const QColor& fill, const QColor& outline, double radius = 5)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(outline);
    painter.setBrush(fill);
    painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
    painter.restore();
}

QColor outlineOf(const QStyleOption& option, bool focused)
{
    const Theme theme(option.palette);
    return focused ? theme.accent
                   : blend(theme.background, theme.text, option.state & QStyle::State_Enabled ? 0.24 : 0.13);
}

void paintButton(QPainter& painter, const QStyleOption& option)
{
    const Theme theme(option.palette);
    const auto* button = qstyleoption_cast<const QStyleOptionButton*>(&option);
    const bool enabled = option.state & QStyle::State_Enabled;
    const bool isDefault = enabled && button && button->features & QStyleOptionButton::DefaultButton;
    const bool focused = option.state & QStyle::State_HasFocus && option.state & QStyle::State_KeyboardFocusChange;
    const double shade = option.state & (QStyle::State_Sunken | QStyle::State_On) ? 0.13
                         : enabled && option.state & QStyle::State_MouseOver      ? 0.04
                                                                                  : 0;
    const QColor face = blend(option.palette.button().color(), theme.accent, isDefault ? 0.14 : 0);
    paintRounded(painter, option.rect, blend(face, theme.text, shade), outlineOf(option, focused || isDefault));
}

void paintCheckBox(QPainter& painter, const QStyleOption& option)
{
    const Theme theme(option.palette);
    const bool filled = option.state & (QStyle::State_On | QStyle::State_NoChange);
    const QColor fill = option.state & QStyle::State_Enabled ? theme.accent : blend(theme.background, theme.text, 0.28);
    paintRounded(painter, option.rect, filled ? fill : theme.background,
                 filled ? fill : blend(theme.background, theme.text, 0.35), 3.5);
    if (option.state & QStyle::State_NoChange)
        painter.fillRect(QRect(option.rect.left() + 3, option.rect.center().y(), option.rect.width() - 6, 2),
                         theme.background);
    else if (filled)
        paintGlyph(painter, Glyph::Proven, option.rect.adjusted(1, 1, -1, -1), theme.background);
}

} // namespace

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                              const QWidget* widget) const
{
    const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
    if (element == PE_PanelButtonCommand)
        paintButton(*painter, *option);
    else if (element == PE_IndicatorCheckBox || element == PE_IndicatorItemViewItemCheck)
        paintCheckBox(*painter, *option);
    else if (element == PE_PanelScrollAreaCorner)
        painter->fillRect(option->rect, option->palette.base());
    else if (element == PE_PanelLineEdit && frame && frame->lineWidth > 0)
        paintRounded(*painter, option->rect, option->palette.base().color(),
                     outlineOf(*option, option->state & State_HasFocus));
    else
        QProxyStyle::drawPrimitive(element, option, painter, widget);
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                            const QWidget* widget) const
{
    const Theme theme(option->palette);
    if (element == CE_HeaderSection || element == CE_HeaderEmptyArea) {
        painter->fillRect(option->rect, theme.background);
        painter->fillRect(QRect(option->rect.bottomLeft(), QSize(option->rect.width(), 1)), theme.hairline);
    } else if (const auto* header = qstyleoption_cast<const QStyleOptionHeader*>(option);
               header && element == CE_HeaderLabel) {
        // Qt applies the header's margin on all four sides. It is wanted only left and right, so the height is given
        // back.
        QStyleOptionHeader label = *header;
        label.rect.adjust(0, -3, 0, 3);
        label.text = label.fontMetrics.elidedText(label.text, Qt::ElideRight, label.rect.width() + 1);
        QProxyStyle::drawControl(element, &label, painter, widget);
    } else {
        QProxyStyle::drawControl(element, option, painter, widget);
    }
}

void FlatStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                                   const QWidget* widget) const
{
    if (control != CC_ScrollBar)
        return QProxyStyle::drawComplexControl(control, option, painter, widget);
    const Theme theme(option->palette);
    const QColor thumb =
        blend(theme.background, theme.text, option->state & (State_MouseOver | State_Sunken) ? 0.45 : 0.26);
    if (!widget || widget->testAttribute(Qt::WA_OpaquePaintEvent))
        painter->fillRect(option->rect, option->palette.base());
    paintRounded(*painter, subControlRect(control, option, SC_ScrollBarSlider, widget).adjusted(2, 2, -2, -2), thumb,
                 thumb, 2.5);
}

QRect FlatStyle::subElementRect(SubElement element, const QStyleOption* option, const QWidget* widget) const
{
    const QRect rect = QProxyStyle::subElementRect(element, option, widget);
    return element == SE_LineEditContents ? rect.adjusted(3, 0, 0, 0) : rect;
}

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const
{
    switch (metric) {
    case PM_ScrollBarExtent:
        return 10;
    case PM_FocusFrameHMargin:
        // Item views pad their text by this.
        return 5;
    case PM_HeaderMargin:
        return 6;
    default:
        return QProxyStyle::pixelMetric(metric, option, widget);
    }
}

QSize FlatStyle::sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                                  const QWidget* widget) const
{
    QSize size = QProxyStyle::sizeFromContents(type, option, contents, widget);
    if (type == CT_PushButton)
        size.setWidth(std::max(64, contents.width() + 22));
    if (type == CT_PushButton || type == CT_ComboBox || type == CT_LineEdit || type == CT_SpinBox)
        size.setHeight(option->fontMetrics.height() + 10);
    if (type == CT_ItemViewItem)
        size.setHeight(std::max(size.height(), option->fontMetrics.height() + 7));
    if (type == CT_HeaderSection)
        size.rheight() -= 5;
    return size;
}

int FlatStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                         QStyleHintReturn* returned) const
{
    if (hint == SH_DialogButtonBox_ButtonsHaveIcons || hint == SH_EtchDisabledText)
        return 0;
    return QProxyStyle::styleHint(hint, option, widget, returned);
}

} // namespace twinbench
