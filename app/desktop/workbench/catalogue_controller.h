#pragma once

#include "app/async/background.h"
#include "app/desktop/workbench/window_context.h"

namespace twinbench {

/// Finds servers, models and programs for the document, and holds the API keys that were typed.
class CatalogueController : public QObject {
    Q_OBJECT

public:
    explicit CatalogueController(WindowContext context);

    void search();
    /// Adds a GGUF file or an MLX folder to the grid.
    void addModelAt(const QString& path);
    /// The typed keys of the plan's servers, by the name that the plan gives each server.
    TextMap apiKeysFor(const Plan& plan) const;

signals:
    void searched();

private:
    void finishSearchPart();
    void keep(const FoundServer& server);
    void publish();
    void checkPrograms(bool force);
    void addServer(const QString& url);
    void forgetServer(const QString& url);
    void locate(const QString& program);
    void editSettings();

    WindowContext m_context;
    Catalogue m_catalogue;
    /// The typed API keys, by the server's URL.
    TextMap m_keys;
    QStringList m_programs;
    /// Receives the answers of the current search. Replacing it drops those of an earlier search.
    std::unique_ptr<QObject> m_search;
    int m_partsLeft = 0;
    BackgroundJob m_disk;
};

} // namespace twinbench
