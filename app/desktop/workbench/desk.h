#pragma once

#include "models/editor/sweep_document.h"

namespace twinbench {

class Settings;
class LibraryModel;
class MainWindow;

/// What the window's controllers share.
struct Desk {
    SweepDocument& document;
    LibraryModel& library;
    MainWindow& window;
    Settings& settings;

    void showError(const Error& error) const;
};

} // namespace twinbench
