#pragma once

#include "app/desktop/workbench/page_host.h"

namespace twinbench {

/// The whole desktop program: the window and its Sweep page, which `PageHost` holds, and every other page. Whatever
/// involves several pages is decided here: what is checked before a run, and which page opens which file.
class Workbench : public PageHost {
    Q_OBJECT

public:
    Workbench();
    ~Workbench() override;

    /// A session, a model, a contract, another tool's results, a plan, a probe or a server's log.
    void openFile(const QString& path);
    /// Opens each in turn, except that several sessions among them are compared.
    void openFiles(const QStringList& paths);

protected:
    /// Finder opens files by sending an event to the application.
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Pages;

    void connectSweepPage();
    void connectFiles();
    void connectExports();
    void checkAndRun();
    void pasteText(const QString& pasted);

    std::unique_ptr<Pages> m_pages;
};

} // namespace twinbench
