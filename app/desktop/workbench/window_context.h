#pragma once

#include "models/editor/sweep_document.h"

namespace twinbench {

class Settings;
class LibraryModel;
class MainWindow;

/// The objects that every controller in this folder works on. `PageHost` owns them.
struct WindowContext {
    SweepDocument& document;
    LibraryModel& library;
    MainWindow& window;
    Settings& settings;

    void showError(const Error& error) const;
};

} // namespace twinbench
