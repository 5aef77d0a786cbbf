#pragma once

#include <QWidget>

class QListWidget;
class QTextBrowser;

namespace twinbench {

/// Shows the pages of docs/. They are compiled into the program, so every way of installing it has them.
class ManualWindow : public QWidget {
    Q_OBJECT

public:
    /// Brings the parent's manual to the front, and makes it first if need be.
    static void showFor(QWidget* parent);

    /// Takes a link as the pages write it, such as "sweeps.md#launches". False if it leads nowhere in the manual.
    bool follow(const QUrl& link);

private:
    explicit ManualWindow(QWidget* parent);

    void showPage(const QString& file);
    bool scrollToHeading(const QString& anchor);

    QListWidget* m_pages;
    QTextBrowser* m_text;
};

} // namespace twinbench
