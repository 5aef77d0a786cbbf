#pragma once

#include "tests/desktop/window_fixture.h"

namespace twinbench::test {

using TourStop = std::function<void(const QString& name, QWidget& window)>;

/// Shows every page of a new window, first empty and then filled with the examples, and stops at each of its views.
void tourPages(const WindowFixture& app, const TourStop& stop);

/// Opens the dialogs that need no measurement, stops at each, and closes it.
void tourDialogs(const WindowFixture& app, const TourStop& stop);

} // namespace twinbench::test
