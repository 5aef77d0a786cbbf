#include "ui/window/start_page.h"

#include "ui/common/layouts.h"
#include "ui/common/theme.h"
#include "ui/common/widget_parts.h"

#include <QAbstractButton>
#include <QAction>
#include <QGridLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QPainter>

namespace twinbench {
namespace {

/// Return presses it as well as Space, and the arrow keys lead to its neighbours.
class StartEntry : public QAbstractButton {
public:
    explicit StartEntry(const StartPage::Entry& entry)
    {
        setText(entry.title);
        setAccessibleDescription(entry.explanation);
        setFocusPolicy(Qt::StrongFocus);
        setAttribute(Qt::WA_Hover);
        setCursor(Qt::PointingHandCursor);
        connect(this, &QAbstractButton::clicked, entry.action, &QAction::trigger);
    }

protected:
    void keyPressEvent(QKeyEvent* event) override
    {
        static const QMap<int, QPoint> directions{
            {Qt::Key_Left, {-1, 0}}, {Qt::Key_Right, {1, 0}}, {Qt::Key_Up, {0, -1}}, {Qt::Key_Down, {0, 1}}};
        if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
            click();
        else if (directions.contains(event->key()))
            focusNeighbour(directions[event->key()]);
        else
            QAbstractButton::keyPressEvent(event);
    }

private:
    void focusNeighbour(QPoint direction)
    {
        QAbstractButton* nearest = nullptr;
        int least = 0;
        for (QAbstractButton* other : parentWidget()->findChildren<QAbstractButton*>()) {
            const QPoint way = other->pos() - pos();
            const int ahead = QPoint::dotProduct(way, direction);
            const int aside = way.manhattanLength() - std::abs(ahead);
            if (ahead > aside && (!nearest || way.manhattanLength() < least)) {
                nearest = other;
                least = way.manhattanLength();
            }
        }
        if (nearest)
            nearest->setFocus(Qt::TabFocusReason);
    }
};

class QuestionCard : public StartEntry {
public:
    using StartEntry::StartEntry;

    QSize sizeHint() const override
    {
        return {300, 2 * padding + QFontMetrics(titleFont()).height() + gap + 2 * fontMetrics().lineSpacing()};
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        const Theme theme(palette());
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(hasFocus() ? QPen(theme.accent, 2) : QPen(blend(theme.background, theme.text, 0.16)));
        painter.setBrush(blend(theme.background, theme.text, isDown() ? 0.1 : underMouse() ? 0.06 : 0.025));
        const double inset = hasFocus() ? 1 : 0.5;
        painter.drawRoundedRect(QRectF(rect()).adjusted(inset, inset, -inset, -inset), 9, 9);
        QRect room = rect().adjusted(padding, padding, -padding, 0);
        painter.setFont(titleFont());
        painter.setPen(theme.text);
        painter.drawText(room, Qt::TextSingleLine,
                         painter.fontMetrics().elidedText(text(), Qt::ElideRight, room.width()));
        room.setTop(room.top() + painter.fontMetrics().height() + gap);
        painter.setFont(font());
        painter.setPen(theme.mutedText);
        painter.drawText(room, Qt::TextWordWrap, accessibleDescription());
    }

private:
    static constexpr int padding = 16;
    static constexpr int gap = 4;

    QFont titleFont() const { return scaledFont(font(), 1.15, QFont::DemiBold); }
};

class StartLink : public StartEntry {
public:
    using StartEntry::StartEntry;

    static constexpr int padding = 6;

    QSize sizeHint() const override
    {
        return {fontMetrics().horizontalAdvance(text()) + 2 * padding + 2, fontMetrics().height() + 8};
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        const Theme theme(palette());
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        if (hasFocus()) {
            painter.setPen(QPen(theme.accent, 1.5));
            painter.drawRoundedRect(QRectF(rect()).adjusted(1, 1, -1, -1), 5, 5);
        }
        QFont shown = font();
        shown.setUnderline(underMouse());
        painter.setFont(shown);
        painter.setPen(blend(theme.accent, theme.text, theme.dark ? 0.3 : 0.1));
        painter.drawText(rect().adjusted(padding, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine, text());
    }
};

QBoxLayout* linksUnder(const QString& title, const QList<StartPage::Entry>& entries)
{
    QLabel* heading = titleLabel(1);
    heading->setText(title);
    heading->setContentsMargins(StartLink::padding, 0, 0, 4);
    // Their words line up with those of the cards above.
    QBoxLayout* column = down({heading}, 1, {10, 0, 0, 0});
    for (const StartPage::Entry& entry : entries)
        column->addWidget(new StartLink(entry), 0, Qt::AlignLeft);
    column->addStretch();
    return column;
}

} // namespace

StartPage::StartPage(const Content& content)
{
    QLabel* title = titleLabel(1.8);
    title->setText("What do you want to find out?");
    QLabel* lead = quietLabel("Choose a question. Nothing is measured until you say so.");
    lead->setFont(font());
    auto* grid = new QGridLayout;
    grid->setSpacing(12);
    int place = 0;
    for (const Entry& question : content.questions) {
        grid->addWidget(new QuestionCard(question), place / 2, place % 2);
        ++place;
    }
    grid->setColumnStretch(0, 1);
    grid->setColumnStretch(1, 1);
    QBoxLayout* links = across({linksUnder("Ask something else", content.moreQuestions), BoxItem::space(),
                                linksUnder("Look at an example", content.examples), BoxItem::space(),
                                linksUnder("Bring your own results", content.ownFiles)},
                               0);
    QLabel* footnote = hintLabel(content.footnote);
    footnote->setFont(scaledFont(font(), 0.9));
    auto* column = new QWidget;
    column->setLayout(down({down({title, lead}, 6), grid, links, footnote}, 20));
    column->setMaximumWidth(820);
    setWidget(panelOf(down({{BoxItem::space().widget, 2},
                            across({BoxItem::space(), {column, 100}, BoxItem::space()}, 0),
                            {BoxItem::space().widget, 3}},
                           0, {32, 16, 32, 16})));
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setAccessibleName("Start page");
    setFocusProxy(grid->itemAt(0)->widget());
}

} // namespace twinbench
