#include "app/desktop/workbench/rename_controller.h"

#include "app/desktop/workbench/page_host.h"
#include "app/platform/paths.h"
#include "models/common/text.h"
#include "ui/grid/grid_view.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/main_window.h"
#include "ui/window/rename_dialog.h"
#include "ui/window/sidebar.h"

#include <QDir>
#include <QMenu>

namespace twinbench {
namespace {

Result<QString> copyToLibrary(const QString& path, const QString& name)
{
    QDir().mkpath(libraryFolder());
    const QString copy = newSessionPath(name);
    QFile file(path);
    if (!file.copy(copy)) {
        return Error{text("Cannot write %1: %2.", copy, file.errorString()),
                     "Free some disk space, or check the folder's permissions."};
    }
    // A copy is as read-only as its original.
    QFile::setPermissions(copy, QFile::permissions(copy) | QFile::WriteOwner | QFile::WriteUser);
    return copy;
}

} // namespace

RenameController::RenameController(PageHost& host)
    : m_host(host), m_rename(new QAction("Rename Models, Servers and Machines…", host.window())),
      m_saveCopy(new QAction("Save a Copy to the Library", host.window()))
{
    const MainWindow& window = host.mainWindow();
    m_rename->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_L);
    window.menus().file->insertActions(window.commands().notes, {m_rename});
    window.menus().file->insertActions(window.commands().reveal, {m_saveCopy});
    window.sidebar().insertSessionActions(window.commands().notes, {m_rename, m_saveCopy});
    window.sweepPage().grid().addAction(m_rename);
    connect(m_rename, &QAction::triggered, this, &RenameController::ask);
    connect(m_saveCopy, &QAction::triggered, this, [this] { saveCopy({}); });
    connect(&host.document(), &SweepDocument::changed, this, &RenameController::refresh);
    refresh();
}

void RenameController::ask()
{
    const SweepDocument& document = m_host.document();
    const bool needsCopy = document.state() == SweepDocument::State::ReadOnly;
    const auto cell = document.selectedCell();
    const RenameRequest request{namesIn(document.session()), needsCopy,
                                cell ? document.session().result(cell->row).label.model : QString()};
    askForNames(m_host.window(), request,
                [this, needsCopy, path = document.path()](const QList<SessionName>& wanted) -> Result<> {
                    if (m_host.openSessionPath() != path)
                        return Error{"Another session has been opened meanwhile.", "Cancel, and go back to the first."};
                    const auto labels = annotationsToRename(m_host.document().session(), wanted);
                    if (!labels)
                        return labels.error();
                    if (needsCopy) {
                        saveCopy(*labels);
                        return {};
                    }
                    for (const AnnotationRecord& label : *labels)
                        m_host.annotate(path, label);
                    return {};
                });
}

void RenameController::saveCopy(const QList<AnnotationRecord>& labels)
{
    m_copying.start([path = m_host.openSessionPath(),
                     name = m_host.document().name()](const std::atomic_bool&) { return copyToLibrary(path, name); },
                    [this, labels](const Result<QString>& copy) {
                        if (!copy)
                            return m_host.showError(copy.error());
                        for (const AnnotationRecord& label : labels)
                            m_host.annotate(*copy, label);
                        m_host.refreshLibrary();
                        m_host.showSession(*copy);
                    });
}

void RenameController::refresh()
{
    using State = SweepDocument::State;
    const SweepDocument& document = m_host.document();
    m_rename->setEnabled(document.state() != State::Watched && !document.session().rows().isEmpty());
    m_saveCopy->setVisible(document.state() == State::ReadOnly);
}

} // namespace twinbench
