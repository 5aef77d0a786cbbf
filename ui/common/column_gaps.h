#pragma once

#include <QHeaderView>
#include <QStyledItemDelegate>

namespace twinbench {

/// Most styles leave no room between a column of figures and the words in the next, so that "20" and "trials" read as
/// one. A view that uses both of these gets a gap there, in its cells and in their titles.
QStyledItemDelegate* cellsWithGaps(QWidget* view);
QHeaderView* headerWithGaps(QWidget* view);

} // namespace twinbench
