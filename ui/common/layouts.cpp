#include "ui/common/layouts.h"

#include "ui/common/plain_label.h"
#include "ui/common/theme.h"

#include <QAction>
#include <QHelpEvent>
#include <QPainter>
#include <QPushButton>
#include <QToolTip>

namespace twinbench {
namespace {

template <class Widget>
class Lined : public Widget {
public:
    using Widget::Widget;

protected:
    void paintEvent(QPaintEvent*) override
    {
        const Theme theme(this->palette());
        QPainter(this).fillRect(this->contentsRect(), blend(theme.hairline, theme.text, 0.04));
    }
};

class LinedSplitter : public QSplitter {
protected:
    QSplitterHandle* createHandle() override { return new Lined<QSplitterHandle>(orientation(), this); }
};

class ElidedLabel : public PlainLabel {
public:
    ElidedLabel(const QString& text, bool quiet) : PlainLabel(text), m_quiet(quiet) {}

    QSize minimumSizeHint() const override { return {20, fontMetrics().height()}; }

protected:
    bool event(QEvent* event) override
    {
        if (event->type() != QEvent::ToolTip || shown() == text())
            return PlainLabel::event(event);
        QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainTip(text()), this);
        return true;
    }

    void paintEvent(QPaintEvent*) override
    {
        const Theme theme(palette());
        QPainter painter(this);
        painter.setPen(m_quiet ? theme.mutedText : theme.text);
        painter.drawText(contentsRect(), static_cast<int>(alignment()) | Qt::TextSingleLine, shown());
    }

private:
    QString shown() const { return fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width() + 1); }

    bool m_quiet;
};

QBoxLayout* boxOf(QBoxLayout::Direction direction, const QList<BoxItem>& items, int spacing, QMargins margins)
{
    auto* box = new QBoxLayout(direction);
    box->setSpacing(spacing);
    box->setContentsMargins(margins);
    for (const BoxItem& item : items) {
        if (item.widget)
            box->addWidget(item.widget, item.stretch);
        else if (item.layout)
            box->addLayout(item.layout, item.stretch);
        else
            box->addStretch(item.stretch);
    }
    return box;
}

} // namespace

QBoxLayout* across(const QList<BoxItem>& items, int spacing, QMargins margins)
{
    return boxOf(QBoxLayout::LeftToRight, items, spacing, margins);
}

QBoxLayout* down(const QList<BoxItem>& items, int spacing, QMargins margins)
{
    return boxOf(QBoxLayout::TopToBottom, items, spacing, margins);
}

QWidget* panelOf(QLayout* layout)
{
    auto* panel = new QWidget;
    panel->setAutoFillBackground(true);
    panel->setBackgroundRole(QPalette::Base);
    panel->setLayout(layout);
    return panel;
}

QWidget* hairline()
{
    auto* line = new Lined<QWidget>;
    line->setFixedHeight(1);
    return line;
}

QSplitter* splitterOf(const QString& name, Qt::Orientation orientation, QWidget* first, QWidget* second)
{
    auto* splitter = new LinedSplitter;
    splitter->setObjectName(name);
    splitter->setOrientation(orientation);
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(first);
    splitter->addWidget(second);
    return splitter;
}

QLabel* quietLabel(const QString& text)
{
    auto* label = new ElidedLabel(text, true);
    label->setFont(scaledFont(label->font(), 0.92));
    return label;
}

QLabel* titleLabel(double scale)
{
    auto* label = new ElidedLabel({}, false);
    label->setFont(scaledFont(label->font(), scale, QFont::DemiBold));
    return label;
}

QLabel* headingOf(const QWidget& dialog)
{
    QLabel* heading = titleLabel(1.1);
    heading->setText(dialog.windowTitle());
    return heading;
}

QAbstractButton* buttonFor(QAction* action)
{
    auto* button = new QPushButton;
    const auto follow = [button, action] {
        button->setText(action->text());
        button->setIcon(action->icon());
        button->setEnabled(action->isEnabled());
        button->setToolTip(action->toolTip() == action->text().remove("...") ? QString() : action->toolTip());
    };
    follow();
    button->setAutoDefault(false);
    button->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    QObject::connect(action, &QAction::changed, button, follow);
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    return button;
}

} // namespace twinbench
