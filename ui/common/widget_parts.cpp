#include "ui/common/widget_parts.h"

#include "ui/common/theme.h"

#include <QComboBox>
#include <QEvent>

namespace twinbench {
namespace {

class MutedLabel : public PlainLabel {
public:
    explicit MutedLabel(const QString& words) : PlainLabel(words)
    {
        setForegroundRole(QPalette::PlaceholderText);
        makePlaceholderReadable(*this);
    }

protected:
    void changeEvent(QEvent* event) override
    {
        PlainLabel::changeEvent(event);
        if (event->type() == QEvent::PaletteChange)
            makePlaceholderReadable(*this);
    }
};

PlainLabel* asParagraph(PlainLabel* label, const QString& name)
{
    label->setObjectName(name);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setMinimumWidth(1);
    return label;
}

} // namespace

void makePlaceholderReadable(QWidget& widget)
{
    QPalette own = widget.palette();
    const QColor muted = Theme(own).mutedText;
    if (own.color(QPalette::PlaceholderText) == muted)
        return;
    own.setColor(QPalette::PlaceholderText, muted);
    widget.setPalette(own);
}

PlainLabel* hintLabel(const QString& words)
{
    auto* label = new MutedLabel(words);
    label->setWordWrap(true);
    return label;
}

PlainLabel* paragraph(const QString& name, const QString& words)
{
    return asParagraph(new PlainLabel(words), name);
}

PlainLabel* quietParagraph(const QString& name, const QString& words)
{
    return asParagraph(new MutedLabel(words), name);
}

void setTextOrHide(QLabel* label, const QString& words)
{
    label->setText(words);
    label->setVisible(!words.isEmpty());
}

QComboBox* choiceBox(const QString& name, int letters)
{
    auto* box = new QComboBox;
    box->setAccessibleName(name);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(letters);
    return box;
}

void offerChoices(QComboBox* box, const QStringList& choices)
{
    QStringList before;
    for (int index = 0; index < box->count(); ++index)
        before << box->itemText(index);
    if (before == choices)
        return;
    const QString chosen = box->currentText();
    box->clear();
    box->addItems(choices);
    box->setCurrentText(chosen);
}

void showChoices(QComboBox* box, const QStringList& titles, qsizetype current)
{
    const QSignalBlocker quiet(box);
    offerChoices(box, titles);
    box->setCurrentIndex(static_cast<int>(current));
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    box->setMaxVisibleItems(24);
}

} // namespace twinbench
