#include "app/desktop/import/import_controller.h"

#include "app/async/background.h"
#include "app/desktop/workbench/page_host.h"
#include "app/platform/paths.h"
#include "app/storage/annotations.h"
#include "app/storage/files.h"
#include "app/storage/import_file.h"
#include "models/compare/quality_join.h"
#include "models/editor/sweep_document.h"
#include "models/import/import_preview.h"
#include "ui/grid/grid_view.h"
#include "ui/import/import_dialog.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/main_window.h"

#include <QAction>
#include <QFileDialog>
#include <QTimer>

namespace twinbench {
namespace {

constexpr qint64 sniffedBytes = 256 << 10;

/// A file, or else pasted text.
struct ImportInput {
    QString path;
    QByteArray pasted;

    Import read(ImportOptions options) const
    {
        const auto bytes = path.isEmpty() ? pasted : readFile(path, limits::maxImportBytes);
        options.now = QDateTime::currentDateTimeUtc();
        return bytes ? importResults(*bytes, options) : Import{.problem = bytes.error()};
    }
};

/// One import, from its preview to its session. It lives as long as its dialog.
class ImportFlow : public QObject {
public:
    ImportFlow(PageHost& host, ImportInput input)
        : m_host(host), m_input(std::move(input)),
          m_dialog(new ImportDialog(host.window(),
                                    m_input.path.isEmpty() ? "pasted text" : QFileInfo(m_input.path).fileName()))
    {
        setParent(m_dialog);
        m_debounce.setSingleShot(true);
        m_debounce.setInterval(120);
        connect(m_dialog, &ImportDialog::optionsChanged, &m_debounce, qOverload<>(&QTimer::start));
        connect(&m_debounce, &QTimer::timeout, this, &ImportFlow::preview);
        m_dialog->askSlowly([this] { save(); });
        preview();
    }

private:
    void preview()
    {
        if (m_saving.isRunning())
            return;
        const auto chosen = m_dialog->options();
        if (!chosen) {
            m_reading.cancel();
            return m_dialog->showProblem(chosen.error());
        }
        m_reading.start(
            [input = m_input, options = *chosen](const std::atomic_bool&) {
                Import imported = input.read(options);
                Table table = previewOf(imported);
                if (!holdsQuality(imported.records))
                    imported.records = {};
                return std::pair(std::move(imported), std::move(table));
            },
            [this](std::pair<Import, Table> read) {
                addJoin(read.first);
                m_dialog->showPreview(read.first, std::move(read.second));
            });
    }

    /// Null unless the open session can be added to.
    const Session* sessionToJoin() const
    {
        const SweepDocument::State state = m_host.document().state();
        return state == SweepDocument::State::Saved || state == SweepDocument::State::Running ? m_host.openSession()
                                                                                              : nullptr;
    }

    /// Says in the preview where each result would go.
    void addJoin(Import& imported)
    {
        const Session* session = imported.records.empty() ? nullptr : sessionToJoin();
        const Result<QualityJoin> join = session ? joinQuality(*session, imported.records) : Error();
        const bool hasOnlyQuality = session && std::get<PlanRecord>(imported.records.front()).plan.modes.size() == 1;
        m_dialog->offerJoin(!session                    ? QString()
                            : session->name().isEmpty() ? "this session"
                                                        : session->name(),
                            join && hasOnlyQuality);
        if (m_dialog->joins() && join)
            imported.notes = join->report + imported.notes;
        else if (m_dialog->joins())
            imported.problem = Error{join.error().cause, "Name the model with its quant above, or untick joining."};
    }

    void join(const ImportOptions& options)
    {
        m_saving.start([input = m_input, options](const std::atomic_bool&) { return input.read(options); },
                       [this](const Import& imported) {
                           const Session* session = sessionToJoin();
                           if (imported.problem || !session)
                               return m_dialog->conclude(
                                   imported.problem.value_or(Error{"The session is no longer open."}));
                           auto joined = joinQuality(*session, imported.records);
                           if (joined)
                               AnnotationQueue::instance().add(m_host.openSessionPath(), std::move(joined->records));
                           m_dialog->conclude(joined ? Result<>() : joined.error());
                       });
    }

    void save()
    {
        m_reading.cancel();
        const auto chosen = m_dialog->options();
        if (!chosen)
            return m_dialog->conclude(chosen.error());
        if (m_dialog->joins())
            return join(*chosen);
        const QString path = newSessionPath(chosen->name());
        m_saving.start(
            [input = m_input, options = *chosen, path](const std::atomic_bool& cancelled) -> Result<> {
                Import imported = input.read(options);
                if (imported.problem)
                    return *imported.problem;
                return cancelled ? Result<>() : saveImport(std::move(imported.records), path);
            },
            [this, path](const Result<>& saved) {
                m_dialog->conclude(saved);
                if (saved) {
                    m_host.refreshLibrary();
                    m_host.showSession(path);
                    m_host.mainWindow().sweepPage().grid().setFocus();
                }
            });
    }

    PageHost& m_host;
    ImportInput m_input;
    ImportDialog* m_dialog;
    QTimer m_debounce;
    BackgroundJob m_reading;
    BackgroundJob m_saving;
};

} // namespace

bool looksLikeResultsFile(const QString& path)
{
    QFile file(path);
    const QFileInfo info(path);
    return info.isFile() && file.open(QIODevice::ReadOnly) &&
           looksLikeResults(file.read(sniffedBytes), info.suffix().toLower());
}

void importFile(PageHost& host, const QString& path)
{
    new ImportFlow(host, {path});
}

bool looksLikeResultsText(const QString& pasted)
{
    return looksLikeResults(pasted.toUtf8().left(sniffedBytes));
}

void importText(PageHost& host, const QString& pasted)
{
    new ImportFlow(host, {{}, pasted.toUtf8()});
}

QAction* addImportAction(PageHost& host)
{
    auto* action = new QAction("Import Results…", host.window());
    QObject::connect(action, &QAction::triggered, &host, [&host] {
        if (const QString path = QFileDialog::getOpenFileName(host.window(), "Import Results"); !path.isEmpty())
            importFile(host, path);
    });
    host.addAction(PageHost::Menu::File, action);
    return action;
}

} // namespace twinbench
