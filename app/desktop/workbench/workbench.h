#pragma once

#include "app/desktop/workbench/page_host.h"

#include <memory>

namespace twinbench {

class MainWindow;

/// The window with its controllers and pages. Its settings and library are those of `app/platform/paths.h`.
class Workbench : public PageHost {
    Q_OBJECT

public:
    Workbench();
    ~Workbench() override;

    MainWindow& mainWindow() const;
    /// A session, a plan, a model, or whatever a page takes.
    void openFile(const QString& path);
    /// Several sessions among them are compared.
    void openFiles(const QStringList& paths);

    void addPage(const QString& title, QWidget* page, FileTaker takeFile) override;
    void showPage(QWidget* page) override;
    void addResultsTab(const QString& title, QWidget* tab) override;
    void addAction(Menu menu, QAction* action) override;
    void addRunCheck(RunCheck check) override;
    void addResumeTaker(ResumeTaker taker) override;
    void addFileTaker(FileTaker takeFile) override;
    void addTextTaker(std::function<bool(const QString&)> takeText) override;
    void addGridControl(QWidget* control) override;
    void hideRows(const QSet<QString>& rowKeys) override;
    SweepDocument& document() const override;
    QWidget* window() override;
    Settings& settings() override;
    QList<SessionEntry> librarySessions() const override;
    void refreshLibrary() override;
    const Session* openSession() const override;
    QString openSessionPath() const override;
    Plan currentPlan() const override;
    Catalogue catalogue() const override;
    bool isSweepRunning() const override;
    void showSession(const QString& path, const std::optional<CellKey>& cell = std::nullopt) override;
    void resumeSession(const QString& path, const std::optional<Plan>& revised = std::nullopt) override;
    void showPlan(const Plan& plan) override;
    void annotate(const QString& path, const AnnotationRecord& annotation) override;

protected:
    /// Finder opens files by an event to the application.
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Parts;

    void announceSession();

    std::unique_ptr<Parts> m_parts;
    QList<FileTaker> m_firstTakers;
    QList<std::pair<QWidget*, FileTaker>> m_pageTakers;
    std::pair<QString, qint64> m_announced;
};

} // namespace twinbench
