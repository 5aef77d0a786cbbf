#pragma once

#include "models/editor/catalogue.h"
#include "models/library/session_entry.h"
#include "models/session/session.h"

#include <QObject>

#include <functional>

class QAction;
class QWidget;

namespace twinbench {

class Settings;
class SweepDocument;

/// All that a page's controller may know of the window, and ask of it.
class PageHost : public QObject {
    Q_OBJECT

public:
    /// Is offered an opened or dropped file that is neither session nor plan; returns whether it takes it.
    /// The window then turns to its page.
    using FileTaker = std::function<bool(const QString& path)>;

    /// Is shown the plan before a run or resume, and calls `proceed` now or later; or never, to call the run off.
    using RunCheck = std::function<void(const Plan& plan, std::function<void()> proceed)>;

    /// Is asked first whenever a session would be resumed or extended; returns whether it does that itself.
    using ResumeTaker = std::function<bool(const QString& path, const std::optional<Plan>& revised)>;

    /// `Export` is both a part of the File menu and the toolbar's Export button. `Cell` is the grid's own menu.
    enum class Menu { File, Export, Sweep, Cell };

    using QObject::QObject;

    /// Adds a tab. The window takes the widget; give the controller the widget as its parent.
    virtual void addPage(const QString& title, QWidget* page, FileTaker takeFile = {}) = 0;
    virtual void showPage(QWidget* page) = 0;
    /// Adds a tab beside Curves, under the Sweep page's grid. The window takes the widget.
    virtual void addResultsTab(const QString& title, QWidget* tab) = 0;
    /// The caller keeps the action, and enables it.
    virtual void addAction(Menu menu, QAction* action) = 0;
    virtual void addRunCheck(RunCheck check) = 0;
    virtual void addResumeTaker(ResumeTaker taker) = 0;
    /// Takes files like a page's `FileTaker`, before any page is asked, and turns to no page.
    virtual void addFileTaker(FileTaker takeFile) = 0;
    /// Is asked first about text that is pasted into the grid or dropped on the window; returns whether it takes it.
    virtual void addTextTaker(std::function<bool(const QString&)> takeText) = 0;
    /// Beside the choice of what the grid shows. The window takes the widget.
    virtual void addGridControl(QWidget* control) = 0;
    /// Leaves these rows out of the grid, until the next call.
    virtual void hideRows(const QSet<QString>& rowKeys) = 0;
    /// What the Sweep page shows and edits.
    virtual SweepDocument& document() const = 0;
    /// The parent for dialogs.
    virtual QWidget* window() = 0;
    virtual Settings& settings() = 0;

    /// The library and the examples, newest first. Empty until the first `libraryChanged`.
    virtual QList<SessionEntry> librarySessions() const = 0;
    /// Reads the library folder again, after a page has written a session into it.
    virtual void refreshLibrary() = 0;
    /// Null while the grid holds only a plan. It lasts until the next `sessionChanged`: copy it to keep it.
    virtual const Session* openSession() const = 0;
    virtual QString openSessionPath() const = 0;
    /// The plan in the grid, with any edits.
    virtual Plan currentPlan() const = 0;
    virtual Catalogue catalogue() const = 0;
    virtual bool isSweepRunning() const = 0;

    /// Turns to the Sweep page with this session, and selects the cell if one is given. Runs nothing.
    virtual void showSession(const QString& path, const std::optional<CellKey>& cell = std::nullopt) = 0;
    /// Opens the session and goes on measuring, after the same checks and questions as Run.
    virtual void resumeSession(const QString& path, const std::optional<Plan>& revised = std::nullopt) = 0;
    /// Puts a new plan into the grid. Runs nothing.
    virtual void showPlan(const Plan& plan) = 0;
    /// Appends to a session, whether or not this window is measuring it. A failure is shown.
    virtual void annotate(const QString& path, const AnnotationRecord& annotation) = 0;

signals:
    void libraryChanged();
    /// Several sessions were named, opened or dropped at once.
    void sessionsOpened(const QStringList& paths);
    /// Another session is open, or none, or the open one grew. At most ten times a second.
    void sessionChanged();
    /// A sweep started in this window has ended, however it ended, and its file is unlocked.
    void sweepEnded(const QString& sessionPath);
};

} // namespace twinbench
