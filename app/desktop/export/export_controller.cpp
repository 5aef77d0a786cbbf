#include "app/desktop/export/export_controller.h"

#include "app/async/background.h"
#include "app/export/export_files.h"
#include "models/common/text.h"
#include "ui/common/notice.h"
#include "ui/common/save_dialog.h"
#include "ui/export/export_dialog.h"
#include "ui/export/picture_files.h"

#include <QFileInfo>
#include <QTimer>

namespace twinbench {
namespace {

/// Writes one export without blocking the window: a report's charts are drawn one at a time between events, and all
/// else happens on a worker. It shows a failure, and deletes itself.
class ExportWriter : public QObject {
public:
    using Done = std::function<void(bool written)>;

    ExportWriter(QWidget* parent, QStringList sessionPaths, QString path, ExportRequest request, Done done = {})
        : QObject(parent), m_sessionPaths(std::move(sessionPaths)), m_path(std::move(path)),
          m_request(std::move(request)), m_done(std::move(done))
    {
    }

    void deriveAndWrite()
    {
        m_job.start(
            [paths = m_sessionPaths, request = m_request](const std::atomic_bool& cancelled) {
                const auto source = loadExportSource(paths, {}, &cancelled);
                return source ? exportContent(*source, request) : source.error();
            },
            [this](const Result<ExportContent>& content) { content ? write(*content) : finish(content.error()); });
    }

    void write(const ExportContent& content)
    {
        if (const auto* report = std::get_if<Report>(&content)) {
            m_report = *report;
            return drawNextChart();
        }
        const auto bytes = contentBytes(content, m_request);
        bytes ? writeFiles([bytes = *bytes] { return QList<ExportFile>{{{}, bytes}}; }) : finish(bytes.error());
    }

private:
    void drawNextChart()
    {
        if (const ReportChart* chart = m_report.charts().value(m_charts.size())) {
            m_charts << drawReportChart(*chart, m_request.format, m_request.style.dark);
            QTimer::singleShot(0, this, [this] { drawNextChart(); });
            return;
        }
        writeFiles([report = m_report, charts = m_charts, request = m_request, name = QFileInfo(m_path).fileName()] {
            return reportFiles(report, charts, request.format, request.style.dark, name);
        });
    }

    void writeFiles(const std::function<QList<ExportFile>()>& files)
    {
        m_job.start([files, path = m_path, sessions = m_sessionPaths](
                        const std::atomic_bool&) { return writeExportFiles(path, files(), sessions); },
                    [this](const Result<>& written) { finish(written); });
    }

    void finish(const Result<>& outcome)
    {
        if (!outcome)
            showProblem(static_cast<QWidget*>(parent()), outcome.error().cause, outcome.error().remedy);
        else
            showNotice(static_cast<QWidget*>(parent()), text("Saved %1.", oneLine(QFileInfo(m_path).fileName(), 100)));
        if (m_done)
            m_done(static_cast<bool>(outcome));
        deleteLater();
    }

    QStringList m_sessionPaths;
    QString m_path;
    ExportRequest m_request;
    Done m_done;
    Report m_report;
    QList<DrawnChart> m_charts;
    BackgroundJob m_job;
};

/// Keeps the dialog's preview in step with its form.
class ExportController : public QObject {
public:
    ExportController(ExportDialog& dialog, QStringList paths, double margin)
        : QObject(&dialog), m_dialog(dialog), m_paths(std::move(paths)), m_margin(margin)
    {
        m_debounce.setSingleShot(true);
        m_debounce.setInterval(80);
        connect(&m_debounce, &QTimer::timeout, this, [this] { refresh(); });
        connect(&dialog.form(), &ExportForm::changed, this, [this] {
            m_job.cancel();
            m_debounce.start();
        });
        connect(&dialog, &ExportDialog::saveRequested, this,
                [this](const ExportContent& content, const ExportRequest& request) { save(content, request); });
        refresh();
    }

private:
    void refresh()
    {
        const auto request = m_dialog.form().request();
        const bool anonymize = m_dialog.form().anonymizes();
        const bool needsFile = request && request->kind == ExportKind::Session;
        if (!m_source || m_source->remains.has_value() != anonymize || (needsFile && m_source->sessionFile.isEmpty()))
            return load({.anonymize = anonymize, .keepSessionFile = needsFile});
        if (!request)
            return m_dialog.showContent(request.error(), m_source->remains);
        ExportRequest asked = *request;
        asked.margin = m_margin;
        m_job.start(
            [source = *m_source, asked](const std::atomic_bool&) { return exportContent(source, asked); },
            [this](Result<ExportContent> content) { m_dialog.showContent(std::move(content), m_source->remains); });
    }

    void load(const SourceOptions& options)
    {
        m_job.start([paths = m_paths, options](
                        const std::atomic_bool& cancelled) { return loadExportSource(paths, options, &cancelled); },
                    [this](Result<ExportSource> source) {
                        if (!source)
                            return m_dialog.showContent(source.error());
                        QStringList names;
                        QStringList ids;
                        for (const SourceRow& row : rowsOf(*source)) {
                            names << row.title();
                            ids << row.id;
                        }
                        m_name = source->sessions.size() > 1 ? "Comparison" : source->sessions.front()->name();
                        m_source = std::move(*source);
                        m_dialog.form().setMetrics(offeredMetrics(resultsOf(rowsOf(*m_source))));
                        m_dialog.form().setTags(varyingTags(rowsOf(*m_source)));
                        m_dialog.form().setRows(names, ids);
                    });
    }

    void save(const ExportContent& content, const ExportRequest& request)
    {
        const QString what = request.kind == ExportKind::Table   ? nameOf(request.table)
                             : request.kind != ExportKind::Chart ? QString()
                             : request.figure.chart == ChartKind::Curves
                                 ? metricInfo(request.figure.slice.figure()).option
                                 : nameOf(request.figure.chart);
        saveFromPreview(m_dialog, (m_name + ' ' + what).trimmed(), content, request, m_paths);
    }

    ExportDialog& m_dialog;
    QStringList m_paths;
    double m_margin;
    QString m_name;
    std::optional<ExportSource> m_source;
    QTimer m_debounce;
    BackgroundJob m_job;
};

} // namespace

void openExportDialog(QWidget* parent, const QStringList& sessionPaths, const ExportRequest& initial,
                      const std::function<void(const ExportRequest&)>& saved)
{
    auto* dialog =
        new ExportDialog(parent, sessionPaths.size() > 1 ? ExportSubject::Comparison : ExportSubject::Session, initial);
    new ExportController(*dialog, sessionPaths, initial.margin);
    if (saved)
        QObject::connect(dialog, &QDialog::accepted, dialog, [dialog, saved] { saved(*dialog->form().request()); });
    dialog->open();
}

void saveFromPreview(ExportDialog& dialog, const QString& name, const ExportContent& content,
                     const ExportRequest& request, const QStringList& sessionPaths)
{
    const QString path = askSavePath(&dialog, "Export", name + '.' + nameOf(request.format));
    if (path.isEmpty())
        return;
    dialog.setBusy(true);
    const auto done = [&dialog](bool written) { written ? dialog.accept() : dialog.setBusy(false); };
    (new ExportWriter(&dialog, sessionPaths, path, request, done))->write(content);
}

void saveBytesAs(QWidget* parent, const QString& title, const QString& fileName, const QByteArray& bytes,
                 const QStringList& sessionPaths)
{
    if (const QString path = askSavePath(parent, title, fileName); !path.isEmpty())
        (new ExportWriter(parent, sessionPaths, path, {}))->write(bytes);
}

void saveReportOf(QWidget* parent, const QString& sessionPath)
{
    const QString path = askSavePath(parent, "Save Report", QFileInfo(sessionPath).completeBaseName() + ".html");
    if (!path.isEmpty())
        (new ExportWriter(parent, {sessionPath}, path, {}))->deriveAndWrite();
}

} // namespace twinbench
