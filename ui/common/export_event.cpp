#include "ui/common/export_event.h"

#include <QCoreApplication>
#include <QWidget>

namespace twinbench {
namespace {

void sendToParents(ExportEvent& event)
{
    for (QWidget* widget = event.view; widget && !event.isAccepted(); widget = widget->parentWidget())
        QCoreApplication::sendEvent(widget, &event);
}

} // namespace

QEvent::Type ExportEvent::eventType()
{
    static const auto type = static_cast<Type>(registerEventType());
    return type;
}

ExportEvent::ExportEvent(QWidget* view, ViewExport content, Destination destination)
    : QEvent(eventType()), view(view), content(std::move(content)), destination(destination)
{
    ignore();
}

void requestExport(QWidget* view, ViewExport content)
{
    ExportEvent event(view, std::move(content), ExportEvent::Destination::File);
    sendToParents(event);
}

void requestChartCopy(QWidget* view, ViewExport chart)
{
    ExportEvent event(view, std::move(chart), ExportEvent::Destination::Clipboard);
    sendToParents(event);
}

} // namespace twinbench
