#pragma once

#include "app/async/background.h"
#include "models/library/renaming.h"

class QAction;

namespace twinbench {

class PageHost;

/// Renames the open session's models, setups, servers and machines, and copies a session that cannot be changed into
/// the library.
class RenameController : public QObject {
    Q_OBJECT

public:
    explicit RenameController(PageHost& host);

private:
    void ask();
    /// Opens the copy, and adds these to it.
    void saveCopy(const QList<AnnotationRecord>& labels);
    void refresh();

    PageHost& m_host;
    QAction* m_rename;
    QAction* m_saveCopy;
    BackgroundJob m_copying;
};

} // namespace twinbench
