#include "app/desktop/health/health_page.h"

#include "app/desktop/health/health_controller.h"
#include "app/desktop/workbench/page_host.h"
#include "ui/health/health_view.h"
#include "ui/health/host_pane.h"

namespace twinbench {

void addHealthPage(PageHost& host)
{
    auto* view = new HealthView;
    auto* controller = new HealthController(host, *view);
    host.addPage("Health", view, [controller](const QString& path) { return controller->takeFile(path); });

    auto* pane = new HostPane(4);
    host.addResultsTab("Host", pane);
    QObject::connect(&host, &PageHost::sessionChanged, pane, [&host, pane] {
        static const Session none;
        pane->showSession(host.openSession() ? *host.openSession() : none);
    });
}

} // namespace twinbench
