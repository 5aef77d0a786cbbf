#include "app/desktop/workbench/session_controller.h"

#include "app/desktop/workbench/run_controller.h"
#include "app/storage/session_file.h"
#include "ui/sweep/evidence_panel.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/main_window.h"
#include "ui/window/sidebar.h"

#include <QFileInfo>

namespace twinbench {
namespace {

using State = SweepDocument::State;

State stateOfFile(const QString& path)
{
    if (isBeingWritten(path))
        return State::Watched;
    return QFileInfo(path).isWritable() ? State::Saved : State::ReadOnly;
}

Result<LoadedSession> loadAndDerive(const QString& path, const std::atomic_bool& cancelled)
{
    auto loaded = loadSession(path, &cancelled);
    // Rows are derived when first asked for, which must not be on the window's thread.
    for (const RowSpec& row : loaded && !cancelled ? loaded->session.rows() : QList<RowSpec>())
        loaded->session.result(row.key);
    return loaded;
}

} // namespace

SessionController::SessionController(Desk desk, RunController& runs) : m_desk(desk), m_runs(runs)
{
    connect(&desk.window.sweepPage().evidence(), &EvidencePanel::annotationRequested, this,
            &SessionController::annotate);
    connect(&desk.document, &SweepDocument::replaced, this, [this] { m_loading.cancel(); });
    connect(&runs, &RunController::ended, this, [this](const QString& path) {
        if (path == m_desk.document.path())
            followFromEnd();
    });
    connect(&m_poll, &QTimer::timeout, this, &SessionController::follow);
    connect(&m_poll, &QTimer::timeout, this, [this] {
        if (m_loading.isRunning() != (m_desk.window.cursor().shape() == Qt::BusyCursor))
            m_desk.window.setCursor(m_loading.isRunning() ? Qt::BusyCursor : Qt::ArrowCursor);
    });
    m_poll.start(500);
}

void SessionController::open(const QString& path, std::function<void()> then)
{
    m_loading.cancel();
    const auto shown = [this, then] {
        m_desk.window.showPage(&m_desk.window.sweepPage());
        if (then)
            then();
    };
    if (path == m_desk.document.path())
        return shown();
    if (path.isEmpty() || path == m_runs.path()) {
        path.isEmpty() ? m_desk.document.showDraft() : m_runs.showRunning();
        return shown();
    }
    m_loading.start([path](const std::atomic_bool& cancelled) { return loadAndDerive(path, cancelled); },
                    [this, path, shown](Result<LoadedSession> loaded) {
                        if (!loaded) {
                            m_desk.window.sidebar().setCurrentPath(m_desk.document.path());
                            return m_desk.showError(loaded.error());
                        }
                        m_reader = loaded->reader;
                        m_bytesRead = loaded->bytesRead;
                        const State state = stateOfFile(path);
                        m_desk.document.showSession(std::move(loaded->session), path, state);
                        if (!loaded->damage.isEmpty())
                            m_desk.window.sweepPage().warn("This file is damaged. " + loaded->damage);
                        shown();
                    });
}

void SessionController::annotate(const QString& path, AnnotationRecord annotation)
{
    annotation.madeAt = QDateTime::currentDateTimeUtc();
    if (path == m_runs.path())
        return m_runs.annotate(annotation);
    m_annotations.append({path, annotation});
    writeNextAnnotation();
}

void SessionController::followFromEnd()
{
    m_reader = {};
    m_bytesRead = m_reader.feed(sessionHeader(), {}) ? QFileInfo(m_desk.document.path()).size() : 0;
}

void SessionController::follow()
{
    constexpr qint64 mostAtOnce = 1 << 20;
    SweepDocument& document = m_desk.document;
    const QString path = document.path();
    if (document.state() == State::Draft || document.state() == State::Running || m_writing.isRunning())
        return;
    // Asked before reading, so that nothing which the writer adds before it leaves is missed.
    const State state = stateOfFile(path);
    QFile file(path);
    if (file.open(QIODevice::ReadOnly) && file.size() < m_bytesRead) {
        // Replaced by another run.
        document.showDraft();
        return open(path);
    }
    const QByteArray bytes = file.isOpen() && file.seek(m_bytesRead) ? file.read(mostAtOnce) : QByteArray();
    m_bytesRead += bytes.size();
    if (const auto fed = m_reader.feed(bytes, [&](const Record& record) { document.apply(record); }); !fed)
        m_desk.window.sweepPage().warn(fed.error().message());
    if (state != document.state() && bytes.size() < mostAtOnce) {
        document.setState(state);
        emit libraryTouched();
    }
}

void SessionController::writeNextAnnotation()
{
    if (m_annotations.isEmpty() || m_writing.isRunning())
        return;
    m_writing.start(
        [next = m_annotations.takeFirst()](const std::atomic_bool&) -> Result<> {
            auto file = SessionFile::open(next.first);
            if (!file)
                return file.error();
            const auto appended = (*file)->append({next.second});
            return appended ? Result<>() : appended.error();
        },
        [this](const Result<>& written) {
            if (!written)
                m_desk.showError(written.error());
            follow();
            emit libraryTouched();
            writeNextAnnotation();
        });
}

} // namespace twinbench
