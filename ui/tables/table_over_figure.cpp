#include "ui/tables/table_over_figure.h"

#include "ui/common/layouts.h"
#include "ui/tables/table_view.h"

#include <QHeaderView>

#include <algorithm>

namespace twinbench {

TableOverFigure::TableOverFigure(TableView* table, QWidget* figure) : m_table(table)
{
    setLayout(down({{across({table}, 0, {12, 0, 12, 4}), 100}, hairline(), {figure, 1}}));
    table->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    // Only the table's greatest height is set, so that it can never keep the window from shrinking.
    table->setMinimumHeight(2 * fontMetrics().height());
    connect(table->verticalHeader(), &QHeaderView::sectionResized, this, &TableOverFigure::fitTable);
}

void TableOverFigure::fitTable()
{
    const int header = m_table->horizontalHeader()->sizeHint().height() + 2;
    const int row = m_table->verticalHeader()->defaultSectionSize();
    const int figure = std::max(19 * fontMetrics().height(), height() * 3 / 5);
    const int rows = std::clamp(m_table->model()->rowCount(), 1, std::max(2, (height() - figure - header) / row));
    m_table->setMaximumHeight(header + rows * row);
}

} // namespace twinbench
