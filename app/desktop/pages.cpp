#include "app/desktop/pages.h"

#include "app/desktop/compare/compare_page.h"
#include "app/desktop/page_host.h"

namespace twinbench {

void addFurtherPages(PageHost& host)
{
    // A line for each page: a function that makes its view and controller, and calls `host.addPage`.
    addComparePage(host);
}

} // namespace twinbench
