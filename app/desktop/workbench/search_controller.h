#pragma once

#include "models/common/result.h"

#include <QObject>
#include <QPointer>

#include <memory>

namespace twinbench {

class PageHost;
class SettingsSearchDialog;

/// "Which settings?": asks for a search and starts it, and puts its winner into the grid.
class SearchController : public QObject {
    Q_OBJECT

public:
    explicit SearchController(PageHost& host);

private:
    void ask();
    void askServer();
    Result<> run();
    void putAllInGrid();

    PageHost& m_host;
    QPointer<SettingsSearchDialog> m_dialog;
    /// Replacing it drops the answer of a server that is no longer chosen.
    std::unique_ptr<QObject> m_asking;
};

} // namespace twinbench
