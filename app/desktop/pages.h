#pragma once

namespace twinbench {

class PageHost;

/// Adds every page but Sweep, in the order of their tabs.
void addFurtherPages(PageHost& host);

} // namespace twinbench
