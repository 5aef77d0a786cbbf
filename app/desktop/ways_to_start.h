#pragma once

class QAction;
class QWidget;

namespace twinbench {

class Workbench;

/// What the other pages offer to start with.
struct OtherStarts {
    QWidget* healthPage;
    QAction* importResults;
    QAction* openLog;
};

/// Fills File ▸ New with the questions and File ▸ Open Example with the examples, and offers the same on the start
/// page. That page is shown at launch until the analyst has a plan or a session of their own.
void addWaysToStart(Workbench& workbench, const OtherStarts& others);

} // namespace twinbench
