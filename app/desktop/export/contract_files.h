#pragma once

#include <QString>

namespace twinbench {

class PageHost;

/// Shows the contract of the open session, else of the plan in the grid, and offers to save it.
void saveContract(PageHost& host);

bool looksLikeContractFile(const QString& path);

/// Asks which of the analyst's models stand for the contract's rows, and puts the resulting plan into the grid.
void openContract(PageHost& host, const QString& path);

} // namespace twinbench
