#pragma once

namespace twinbench {

class PageHost;

/// Adds the Health page, and the Host tab under the grid.
void addHealthPage(PageHost& host);

} // namespace twinbench
