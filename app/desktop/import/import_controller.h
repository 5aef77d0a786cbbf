#pragma once

namespace twinbench {

class PageHost;

/// Takes results that are opened, dropped or pasted, and adds File ▸ Import Results.
void addImporting(PageHost& host);

} // namespace twinbench
