#pragma once

namespace twinbench {

class PageHost;

/// Fills the Export menu, which is both a part of the File menu and the toolbar's Export button.
void addExportMenu(PageHost& host);

} // namespace twinbench
