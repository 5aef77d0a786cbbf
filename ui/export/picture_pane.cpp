#include "ui/export/picture_pane.h"

#include "ui/common/export_event.h"
#include "ui/common/widget_parts.h"
#include "ui/export/picture_view.h"

#include <QAction>
#include <QPushButton>
#include <QStackedWidget>

namespace twinbench {
namespace {

/// None if there is something to draw.
std::optional<QString> hintInPlaceOf(const Picture& picture)
{
    if (const auto* chart = std::get_if<ChartSpec>(&picture); chart && chart->isEmpty())
        return chart->emptyHint;
    if (const auto* bars = std::get_if<BarSpec>(&picture); bars && bars->bars.empty())
        return bars->emptyHint;
    return std::nullopt;
}

ViewExport viewExportOf(const Picture& picture)
{
    return std::visit([](const auto& shown) { return ViewExport(shown); }, picture);
}

} // namespace

PicturePane::PicturePane(const QString& accessibleName, QList<BoxItem> controls)
    : m_view(new PictureView), m_hint(quietParagraph("hint")), m_stack(new QStackedWidget),
      m_copy(new QPushButton("Copy")), m_save(new QPushButton("Save…"))
{
    setAccessibleName(accessibleName);
    m_view->setAccessibleName(accessibleName);
    m_hint->setAlignment(Qt::AlignCenter);
    m_hint->setMargin(20);
    m_stack->addWidget(m_view);
    m_stack->addWidget(m_hint);
    m_copy->setToolTip("Copy this figure as a picture.");
    m_save->setToolTip("Save this figure as PNG, SVG or PDF.");
    setLayout(down({across(controls << m_copy << m_save, 8, {16, 6, 16, 0}), {across({m_stack}, 0, {6, 0, 0, 0}), 1}}));
    m_view->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_view->addAction("Copy Figure", QKeySequence::Copy, this, &PicturePane::copy)
        ->setShortcutContext(Qt::WidgetShortcut);
    m_view->addAction("Save Figure…", this, &PicturePane::save);
    connect(m_copy, &QPushButton::clicked, this, &PicturePane::copy);
    connect(m_save, &QPushButton::clicked, this, &PicturePane::save);
    setPicture({});
}

void PicturePane::setPicture(Picture picture)
{
    const auto hint = hintInPlaceOf(picture);
    m_hint->setText(hint.value_or(QString()));
    m_stack->setCurrentIndex(hint ? 1 : 0);
    m_copy->setEnabled(!hint);
    m_save->setEnabled(!hint);
    m_view->setPicture(std::move(picture));
}

PageExports PicturePane::exports()
{
    if (!m_copy->isEnabled())
        return {};
    return {.copyFigure = [this] { copy(); }, .saveFigure = [this] { save(); }};
}

void PicturePane::copy()
{
    requestChartCopy(this, viewExportOf(m_view->picture()));
}

void PicturePane::save()
{
    requestExport(this, viewExportOf(m_view->picture()));
}

} // namespace twinbench
