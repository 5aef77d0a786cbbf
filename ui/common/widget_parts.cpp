#include "ui/common/widget_parts.h"

#include <QComboBox>

namespace twinbench {

PlainLabel* paragraph(const QString& name, const QString& words)
{
    auto* label = new PlainLabel(words);
    label->setObjectName(name);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setMinimumWidth(1);
    return label;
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

} // namespace twinbench
