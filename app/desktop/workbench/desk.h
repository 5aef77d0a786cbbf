#pragma once

#include "models/editor/sweep_document.h"

class QSettings;

namespace twinbench {

class LibraryModel;
class MainWindow;

/// What the window's controllers share.
struct Desk {
    SweepDocument& document;
    LibraryModel& library;
    MainWindow& window;
    QSettings& settings;

    void showError(const Error& error) const;
};

constexpr const char* appearanceSetting = "window/appearance";
constexpr const char* machineNameSetting = "machine/name";

} // namespace twinbench
