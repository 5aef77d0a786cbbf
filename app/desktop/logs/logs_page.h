#pragma once

namespace twinbench {

class PageHost;

void addLogsPage(PageHost& host);

} // namespace twinbench
