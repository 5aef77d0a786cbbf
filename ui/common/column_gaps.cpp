#include "ui/common/column_gaps.h"

namespace twinbench {
namespace {

constexpr QChar enSpace(0x2002);

bool followsFigures(const QAbstractItemModel& model, int column)
{
    const auto holdsFigures = [&](int at) {
        return (model.headerData(at, Qt::Horizontal, Qt::TextAlignmentRole).toInt() & Qt::AlignRight) != 0;
    };
    return column > 0 && holdsFigures(column - 1) && !holdsFigures(column);
}

class GappedCells : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::initStyleOption(option, index);
        if (followsFigures(*index.model(), index.column()))
            option->text.prepend(enSpace);
    }
};

class GappedHeader : public QHeaderView {
public:
    using QHeaderView::QHeaderView;

protected:
    void initStyleOptionForIndex(QStyleOptionHeader* option, int column) const override
    {
        QHeaderView::initStyleOptionForIndex(option, column);
        if (followsFigures(*model(), column))
            option->text.prepend(enSpace);
    }
};

} // namespace

QStyledItemDelegate* cellsWithGaps(QWidget* view)
{
    return new GappedCells(view);
}

QHeaderView* headerWithGaps(QWidget* view)
{
    return new GappedHeader(Qt::Horizontal, view);
}

} // namespace twinbench
