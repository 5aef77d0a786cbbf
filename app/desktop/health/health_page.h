#pragma once

namespace twinbench {

class PageHost;

/// Adds the Host tab under the grid, which shows the open session's readings of the machine.
void addHostTab(PageHost& host);

} // namespace twinbench
