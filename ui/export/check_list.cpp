#include "ui/export/check_list.h"

#include <QAction>
#include <QGuiApplication>

namespace twinbench {

CheckList::CheckList()
{
    setTextElideMode(Qt::ElideMiddle);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setUniformItemSizes(true);
    const auto tickOnly = [this](auto wanted) {
        for (int index = 0; index < count(); ++index)
            item(index)->setCheckState(wanted(item(index)) ? Qt::Checked : Qt::Unchecked);
    };
    setContextMenuPolicy(Qt::ActionsContextMenu);
    addAction("Tick All", this, [=] { tickOnly([](QListWidgetItem*) { return true; }); });
    addAction("Tick None", this, [=] { tickOnly([](QListWidgetItem*) { return false; }); });
    connect(this, &QListWidget::itemClicked, this, [=](QListWidgetItem* clicked) {
        if (QGuiApplication::keyboardModifiers() & Qt::AltModifier)
            tickOnly([&](QListWidgetItem* one) { return one == clicked; });
    });
}

void CheckList::setNames(const QStringList& names, bool editable)
{
    const QSignalBlocker quiet(this);
    if (count() != names.size()) {
        clear();
        for (qsizetype index = 0; index < names.size(); ++index) {
            auto* entry = new QListWidgetItem(this);
            entry->setFlags(entry->flags().setFlag(Qt::ItemIsEditable, editable));
            entry->setCheckState(Qt::Checked);
        }
    }
    for (int index = 0; index < count(); ++index)
        item(index)->setText(names[index]);
    updateGeometry();
}

QList<int> CheckList::ticked() const
{
    QList<int> places;
    for (int index = 0; index < count(); ++index) {
        if (item(index)->checkState() == Qt::Checked)
            places << index;
    }
    return places;
}

QSize CheckList::sizeHint() const
{
    return {200, std::clamp(count(), 2, 6) * std::max(sizeHintForRow(0), fontMetrics().height()) + 8};
}

} // namespace twinbench
