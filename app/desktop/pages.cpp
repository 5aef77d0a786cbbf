#include "app/desktop/pages.h"

#include "app/desktop/compare/compare_page.h"
#include "app/desktop/export/export_menu.h"
#include "app/desktop/health/health_page.h"
#include "app/desktop/import/import_controller.h"
#include "app/desktop/logs/logs_page.h"
#include "app/desktop/predict/prediction_controller.h"
#include "app/desktop/workbench/page_host.h"

namespace twinbench {

void addFurtherPages(PageHost& host)
{
    // A line for each page: a function that makes its view and controller, and calls `host.addPage`.
    addExportMenu(host);
    addComparePage(host);
    addHealthPage(host);
    addLogsPage(host);
    addImporting(host);
    addPredictions(host);
}

} // namespace twinbench
