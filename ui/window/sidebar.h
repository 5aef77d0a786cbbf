#pragma once

#include "models/editor/catalogue.h"
#include "models/library/library_model.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QListView;
class QListWidget;

namespace twinbench {

/// The library of sessions, and below it the servers that were found.
class Sidebar : public QWidget {
    Q_OBJECT

public:
    Sidebar(LibraryModel& library, QAction* startPage, QAction* addServer, QAction* refreshServers);

    /// Selects that session, or the draft if the path is empty, without emitting `sessionChosen`.
    void setCurrentPath(const QString& path);
    /// For as long as the window shows no session.
    void selectNothing();
    bool hasSeveralSelected() const { return !m_several.isEmpty(); }
    void setSessionActions(const QList<QAction*>& actions);
    void insertSessionActions(QAction* before, const QList<QAction*>& actions);
    void setCatalogue(const Catalogue& catalogue);
    void focusSearch();

signals:
    void sessionChosen(const QString& path);
    /// Two or more are selected, in the order in which they were chosen.
    void sessionsChosen(const QStringList& paths);
    /// The analyst wants this server's models; the title is a search that finds them.
    void modelsRequested(const QString& title);
    void keyRequested(const QString& url);
    void forgetRequested(const QString& url);

private:
    void goToFirstMatch();
    void takeSelection();
    void showCurrent();
    void offerSessionActions();
    void addServerActions();

    LibraryModel& m_library;
    QLineEdit* m_search;
    QListView* m_sessions;
    QLabel* m_noSessions;
    QListWidget* m_servers;
    QLabel* m_noServers;
    QString m_path;
    /// Empty unless several sessions are selected.
    QStringList m_several;
    QStringList m_serverLines;
    bool m_selectsNothing = false;
    bool m_quiet = false;
};

} // namespace twinbench
