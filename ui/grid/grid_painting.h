#pragma once

#include "models/editor/grid_model.h"

#include <QHeaderView>
#include <QStyledItemDelegate>

namespace twinbench {

/// Where the check box of a cell or of a row lies; null if it has none.
QRect boxRect(const GridModel& model, const QModelIndex& index, const QRect& place);

/// Where a click folds or unfolds a model; null if it has no such triangle.
QRect foldRect(const GridModel& model, const QModelIndex& index, const QRect& place);

/// Paints labels, boxes and the heat map.
class GridDelegate : public QStyledItemDelegate {
public:
    GridDelegate(const GridModel& model, QObject* parent) : QStyledItemDelegate(parent), m_model(model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

private:
    void paintFigure(QPainter& painter, const QStyleOptionViewItem& option, const GridCell& cell, bool hasBox) const;
    void paintLabel(QPainter& painter, const QStyleOptionViewItem& option, const QModelIndex& index) const;

    const GridModel& m_model;
};

/// The grid's header: the tiers and any numbers of streams, with a check box for each whole column.
class GridHeader : public QHeaderView {
public:
    explicit GridHeader(GridModel& model);

    /// Null if the column has no box.
    QRect boxRect(int column) const;
    QSize sizeHint() const override;

protected:
    void paintSection(QPainter* painter, const QRect& place, int column) const override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override { mousePressEvent(event); }

private:
    GridModel& m_model;
};

} // namespace twinbench
