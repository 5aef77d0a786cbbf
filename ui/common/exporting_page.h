#pragma once

#include <functional>

namespace twinbench {

/// What the Export menu does while a page is shown. An item whose function is empty is disabled.
struct PageExports {
    std::function<void()> copyFigure;
    std::function<void()> saveFigure;
    std::function<void()> saveReport;
    std::function<void()> saveTable;
};

/// A page's widget inherits this, so that the Export menu gives what is on screen.
class ExportingPage {
public:
    /// For what the page shows now.
    virtual PageExports exports() = 0;

protected:
    ~ExportingPage() = default;
};

} // namespace twinbench
