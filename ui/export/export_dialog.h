#pragma once

#include "models/export/export_content.h"
#include "ui/export/export_form.h"

#include <QDialog>

class QLabel;
class QPushButton;
class QStackedWidget;
class QTextBrowser;

namespace twinbench {

class ReportPreview;
class TableView;

/// The choices of an export beside a preview of what will be written. It deletes itself when it closes.
class ExportDialog : public QDialog {
    Q_OBJECT

public:
    ExportDialog(QWidget* parent, ExportSubject subject, const ExportRequest& initial);

    ExportForm& form() const { return *m_form; }
    /// Shows the content that was derived for the form's latest `changed`. Until then, nothing can be saved or copied.
    void showContent(Result<ExportContent> content, const std::optional<Table>& remains = {});
    /// Disables the form and Save while a file is being written.
    void setBusy(bool busy);

signals:
    void saveRequested(const twinbench::ExportContent& content, const twinbench::ExportRequest& request);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void showMessage(const QString& message);
    void showPicture();
    void showBytes(const QByteArray& bytes);
    void copy();

    ExportForm* m_form;
    QStackedWidget* m_preview;
    QLabel* m_message;
    QLabel* m_picture;
    QTextBrowser* m_text;
    ReportPreview* m_report;
    TableView* m_table;
    QPlainTextEdit* m_remains;
    QLabel* m_status;
    QPushButton* m_copy;
    QPushButton* m_save;
    std::optional<ExportContent> m_content;
    bool m_copyWhenReady = false;
};

} // namespace twinbench
