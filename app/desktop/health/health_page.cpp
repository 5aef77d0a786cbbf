#include "app/desktop/health/health_page.h"

#include "app/desktop/workbench/page_host.h"
#include "ui/health/host_pane.h"

namespace twinbench {

void addHostTab(PageHost& host)
{
    auto* pane = new HostPane(4);
    host.addResultsTab("Host", pane);
    QObject::connect(&host, &PageHost::sessionChanged, pane, [&host, pane] {
        static const Session none;
        pane->showSession(host.openSession() ? *host.openSession() : none);
    });
}

} // namespace twinbench
