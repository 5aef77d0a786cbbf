#pragma once

namespace twinbench {

class PageHost;

/// Fills the window's Export menu, and lets it open contracts.
void addExportMenu(PageHost& host);

} // namespace twinbench
