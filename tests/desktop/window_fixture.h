#pragma once

#include "app/desktop/workbench.h"
#include "models/editor/sweep_document.h"
#include "models/figures/picture.h"
#include "ui/window/main_window.h"

#include <QTemporaryDir>

#include <stdexcept>

namespace twinbench {
class FormDialog;
class GridView;
} // namespace twinbench

namespace twinbench::test {

/// Waits in the event loop, and throws if it takes too long, which fails the test.
void waitUntil(const std::function<bool()>& condition, const char* what);

/// The widget of that type below `parent` with that accessible name.
template <class Widget>
Widget& named(const QWidget& parent, const QString& accessibleName)
{
    for (Widget* widget : parent.findChildren<Widget*>()) {
        if (widget->accessibleName() == accessibleName)
            return *widget;
    }
    throw std::runtime_error("no widget is named " + accessibleName.toStdString());
}

/// Clicks the visible, enabled button with that text.
void click(const QWidget& parent, const QString& text);
/// Replaces the text of the line edit with that accessible name, by keys.
void type(const QWidget& parent, const QString& accessibleName, const QString& text);

/// Picks an item of the combo box with that accessible name, as a click would.
void choose(const QWidget& parent, const QString& accessibleName, const QString& item);

/// The real window, shown, with a library and settings of its own.
class WindowFixture {
public:
    enum class Shows { SweepPage, WhatALaunchShows };

    explicit WindowFixture(Shows shows = Shows::SweepPage);
    ~WindowFixture();

    Workbench& workbench() const { return *m_workbench; }
    MainWindow& window() const { return m_workbench->mainWindow(); }
    SweepDocument& document() const { return m_workbench->document(); }
    GridView& grid() const;
    /// What the Sweep page shows as its figure.
    const Picture& picture() const;
    QString path(const QString& name) const { return m_home.filePath(name); }
    QString write(const QString& name, const QByteArray& bytes) const;

    /// Quits and starts again, with the same library and settings.
    void restart();
    /// Opens a session and waits until it is shown.
    void open(const QString& path) const;
    /// The action with that text, from the menus or any widget. Of several, an enabled one.
    QAction& action(const QString& text) const;
    /// Triggers it; it must be enabled.
    void trigger(const QString& text) const;
    /// Triggers an action that asks for a file, and answers with this path, even if that file exists.
    void chooseFile(const QString& path, const std::function<void()>& ask) const;
    /// Waits for a dialog of that title.
    FormDialog& dialog(const QString& title) const;
    /// Waits for a message box, closes it and returns its text.
    QString takeProblem() const;
    QString banner(const QString& accessibleName) const;
    /// Clicks a button that starts a sweep, and waits until that has ended.
    void runToEnd(const QString& button = "Run") const;

private:
    Shows m_shows;
    QTemporaryDir m_home;
    QByteArray m_formerHome;
    std::unique_ptr<Workbench> m_workbench;
};

} // namespace twinbench::test
