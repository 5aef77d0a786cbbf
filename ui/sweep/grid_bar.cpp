#include "ui/sweep/grid_bar.h"

#include "models/common/text.h"
#include "ui/common/layouts.h"
#include "ui/common/widget_parts.h"

#include <QAction>
#include <QComboBox>
#include <QLineEdit>

namespace twinbench {

GridBar::GridBar(SweepSelection& selection)
    : m_selection(selection), m_document(selection.document()), m_filter(new QLineEdit),
      m_metric(choiceBox("Shown metric", 8)), m_mode(choiceBox("Shown mode", 8)),
      m_layout(across({m_filter, m_metric, m_mode, BoxItem::space()}, 6, {16, 4, 16, 2}))
{
    setLayout(m_layout);
    m_filter->setAccessibleName("Filter rows");
    m_filter->setPlaceholderText("Filter rows");
    m_filter->setToolTip("Words from a model, quant, setup or server. A comma means “or”: qwen q4, llama");
    m_filter->setClearButtonEnabled(true);
    m_filter->setFixedWidth(160);
    addAction("Filter Rows", Qt::CTRL | Qt::Key_L, this, [this] {
        m_filter->show();
        m_filter->selectAll();
        m_filter->setFocus();
    });
    m_filter->addAction(QString(), Qt::Key_Down, this, &GridBar::gridWanted)->setShortcutContext(Qt::WidgetShortcut);
    connect(m_filter, &QLineEdit::returnPressed, this, &GridBar::gridWanted);
    connect(m_filter, &QLineEdit::textChanged, &selection, &SweepSelection::setNameFilter);
    for (QComboBox* choice : {m_metric, m_mode}) {
        connect(choice, &QComboBox::activated, this, [this] {
            m_document.setSlice({m_document.metrics().value(m_metric->currentIndex()),
                                 m_document.modes().value(m_mode->currentIndex()), m_document.slice().concurrency});
        });
    }
    connect(&m_document, &SweepDocument::changed, this, &GridBar::refresh);
    connect(&m_document, &SweepDocument::selectionChanged, this, &GridBar::refresh);
    connect(&selection, &SweepSelection::viewChanged, this, &GridBar::refresh);
    refresh();
}

void GridBar::addControl(QWidget* control)
{
    m_layout->addWidget(control);
}

void GridBar::refresh()
{
    constexpr int fewestRowsToFilter = 5;
    if (m_filter->text() != m_selection.nameFilter())
        m_filter->setText(m_selection.nameFilter());
    m_filter->setVisible(m_document.rows().size() >= fewestRowsToFilter || m_filter->hasFocus() ||
                         !m_filter->text().isEmpty());

    const SweepDocument::Slice slice = m_document.slice();
    const QList<Metric> metrics = m_document.metrics();
    QStringList titles;
    for (const Metric metric : metrics)
        titles << (isDuration(metric) ? metricName(metric) : metricTitle(metric));
    showChoices(m_metric, titles, metrics.indexOf(slice.figure));
    // Even as the only one, it names the grid's figures. A draft has none.
    m_metric->setVisible(m_document.state() != SweepDocument::State::Draft);
    m_metric->setToolTip(metricInfo(slice.figure).meaning);

    const QList<Mode> modes = m_document.modes();
    titles.clear();
    for (const Mode mode : modes)
        titles << capitalized(modePlural(mode));
    showChoices(m_mode, titles, modes.indexOf(slice.mode));
    m_mode->setVisible(modes.size() > 1 && m_document.state() != SweepDocument::State::Draft);
    m_mode->setToolTip(modeInfo(slice.mode).hint);
}

} // namespace twinbench
