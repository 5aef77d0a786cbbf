#include "ui/tables/table_over_figure.h"

#include "ui/common/layouts.h"
#include "ui/tables/table_view.h"

#include <QEvent>
#include <QHeaderView>

#include <algorithm>

namespace twinbench {
namespace {

/// So large that the table gets all the height that it may have.
constexpr int tableStretch = 100;

} // namespace

TableOverFigure::TableOverFigure(TableView* table, QWidget* figure) : m_table(table), m_line(hairline())
{
    setLayout(down({{across({table}, 0, {12, 0, 12, 4}), tableStretch}, m_line, {figure, 1}}));
    table->installEventFilter(this);
    table->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    // Only the table's greatest height is set, so that it can never keep the window from shrinking.
    table->setMinimumHeight(2 * fontMetrics().height());
    connect(table->verticalHeader(), &QHeaderView::sectionResized, this, &TableOverFigure::fitTable);
}

bool TableOverFigure::eventFilter(QObject*, QEvent* event)
{
    // The place of a hidden table would keep its share, and push the figure to the bottom.
    if (event->type() == QEvent::ShowToParent || event->type() == QEvent::HideToParent) {
        static_cast<QBoxLayout*>(layout())->setStretch(0, m_table->isHidden() ? 0 : tableStretch);
        m_line->setHidden(m_table->isHidden());
    }
    return false;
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
