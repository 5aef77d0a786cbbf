#pragma once

#include "models/editor/catalogue.h"
#include "models/library/session_entry.h"
#include "models/session/session.h"

#include <QObject>

#include <memory>

class QAction;
class QWidget;

namespace twinbench {

class MainWindow;
class RunController;
class Settings;
class SweepDocument;

/// The window with its sidebar, its Sweep page and their controllers. The public part is what the other pages may ask
/// of them. It knows none of those pages: `Workbench` adds them.
class PageHost : public QObject {
    Q_OBJECT

public:
    /// `Cell` is both the Sweep menu and the grid's context menu.
    enum class Menu { File, Sweep, Cell };

    ~PageHost() override;

    MainWindow& mainWindow() const;
    /// The same, as the parent for dialogs.
    QWidget* window() const;
    /// What the Sweep page shows and edits.
    SweepDocument& document() const;
    Settings& settings() const;

    /// Adds a tab, and returns the view, which the window now owns.
    template <class View>
    View* addPage(const QString& title, View* view)
    {
        addPageWidget(title, view);
        return view;
    }
    void showPage(QWidget* page);
    /// The caller keeps the action, and enables it.
    void addAction(Menu menu, QAction* action);
    void showError(const Error& error) const;

    /// The library and the examples, newest first. Empty until the first `libraryChanged`.
    QList<SessionEntry> librarySessions() const;
    /// Reads the library folder again, after a page has written a session into it.
    void refreshLibrary();
    /// Null while the grid holds only a plan. It lasts until the next `sessionChanged`: copy it to keep it.
    const Session* openSession() const;
    QString openSessionPath() const;
    /// The plan in the grid, with any edits.
    Plan currentPlan() const;
    Catalogue catalogue() const;
    /// The keys typed into "Add Server", by the plan's server name.
    TextMap apiKeysFor(const Plan& plan) const;
    bool isSweepRunning() const;

    /// Turns to the Sweep page with this session, and selects the cell if one is given. Runs nothing.
    void showSession(const QString& path, const std::optional<CellKey>& cell = std::nullopt);
    /// Opens the session and goes on measuring, after the same checks and questions as Run.
    void resumeSession(const QString& path, const std::optional<Plan>& revised = std::nullopt);
    /// Puts a new plan into the grid. Runs nothing.
    void showPlan(const Plan& plan);
    /// The same for a plan that was made in this window. If it has no rows, the analyst is asked for models.
    void startPlan(const Plan& plan);
    /// Shows a plan, and runs it after the same checks and questions as Run. Commands `fromFile` need approval.
    void runPlan(const Plan& plan, bool fromFile);
    /// Appends to a session, whether or not this window is measuring it. A failure is shown.
    void annotate(const QString& path, const AnnotationRecord& annotation);

signals:
    void libraryChanged();
    /// Another session is open, or none, or the open one grew. At most ten times a second.
    void sessionChanged();
    /// A sweep started in this window has ended, however it ended, and its file is unlocked.
    void sweepEnded(const QString& sessionPath);
    /// Follows `sweepEnded` if the sweep reached the end of its plan.
    void sweepFinished(const QString& sessionPath);
    /// A sweep started in this window has begun to write its file.
    void sweepBegan(const QString& sessionPath, const twinbench::Plan& plan);
    void recentFileChosen(const QString& path);

protected:
    PageHost();

    /// Once every page is added: restores the layout, and begins to look for servers, models and sessions.
    void start();
    RunController& runs() const;
    /// These two also add the file to Open Recent.
    void openSessionFile(const QString& path);
    void openPlanFile(const QString& path);
    /// Adds a GGUF file or an MLX folder to the draft plan.
    void openModel(const QString& path);
    /// An empty path, which stands for the draft, stays empty.
    static QString fullPath(const QString& path);

private:
    struct Parts;

    void addPageWidget(const QString& title, QWidget* page);
    void announceSession();

    std::unique_ptr<Parts> m_parts;
    /// The open session's path and its last record's number, as of the last `sessionChanged`.
    std::pair<QString, qint64> m_announced;
};

} // namespace twinbench
