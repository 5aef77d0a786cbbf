#pragma once

#include <QWidget>

class QLabel;
class QPushButton;

namespace twinbench {

class Session;

/// Under the answer of a search for settings: what the winner costs, and the ways to use it.
class WinnerBar : public QWidget {
    Q_OBJECT

public:
    WinnerBar();

    /// `details` are the sentences after the first. It hides for a session that is no search.
    void showSearch(const Session& session, const QStringList& details);

signals:
    void rowRequested();

private:
    QLabel* m_details;
    QPushButton* m_copy;
    QPushButton* m_add;
    QString m_command;
};

} // namespace twinbench
