#include "app/desktop/workbench/session_controller.h"

#include "app/desktop/workbench/run_controller.h"
#include "app/storage/annotations.h"
#include "app/storage/session_file.h"
#include "ui/sweep/evidence_panel.h"
#include "ui/sweep/sweep_page.h"
#include "ui/window/main_window.h"
#include "ui/window/sidebar.h"

#include <QFileInfo>

#include <algorithm>

namespace twinbench {
namespace {

using State = SweepDocument::State;

State stateOfFile(const QString& path)
{
    if (AnnotationQueue::instance().isLockedByOthers(path))
        return State::Watched;
    return QFileInfo(path).isWritable() ? State::Saved : State::ReadOnly;
}

Result<LoadedSession> loadAndDerive(const QString& path, const std::atomic_bool& cancelled)
{
    auto loaded = loadSession(path, &cancelled);
    // Otherwise rows would be derived when they are first shown, on the window's thread.
    if (loaded && !cancelled)
        loaded->session.deriveAll();
    return loaded;
}

/// What a look at the open session's file found.
struct FileNews {
    SessionFollower follower;
    State state = State::Saved;
    std::vector<Record> records;
    /// The file is another session now, or gained more than the window's thread can apply without stalling.
    bool needsLoading = false;
};

/// `lastShown` and `runs` are those of the session in the window. A new follower passes over the records up to there.
FileNews lookAtFile(SessionFollower follower, qint64 lastShown, const QList<RunRecord>& runs,
                    const std::atomic_bool& cancelled)
{
    constexpr size_t mostRecordsToApply = 2000;
    FileNews news{.state = stateOfFile(follower.path())};
    const auto take = [&](Record record) {
        const auto* run = std::get_if<RunRecord>(&record.body);
        if (record.number > lastShown)
            news.records.push_back(std::move(record));
        else if (run)
            news.needsLoading |=
                std::none_of(runs.begin(), runs.end(), [&](const RunRecord& shown) { return shown.seed == run->seed; });
    };
    // A file that cannot be read just now stays shown as it was, and is looked at again.
    const auto change = follower.read(take, &cancelled);
    news.needsLoading |=
        (change && *change == SessionFollower::Change::Replaced) || news.records.size() > mostRecordsToApply;
    news.follower = std::move(follower);
    return news;
}

} // namespace

SessionController::SessionController(WindowContext context, RunController& runs) : m_context(context), m_runs(runs)
{
    connect(&context.window.sweepPage().evidence(), &EvidencePanel::annotationRequested, this,
            &SessionController::annotate);
    connect(&context.document, &SweepDocument::replaced, this, [this] {
        m_loading.cancel();
        m_following.cancel();
        m_additionsRestored = false;
    });
    connect(&context.document, &SweepDocument::changed, this, &SessionController::keepAdditions);
    connect(&runs, &RunController::ended, this, [this](const QString& path) {
        if (path != m_context.document.path())
            return;
        m_follower = SessionFollower(path);
        m_additionsRestored = true;
    });
    connect(&AnnotationQueue::instance(), &AnnotationQueue::failed, this,
            [this](const Error& error) { m_context.showError(error); });
    connect(&AnnotationQueue::instance(), &AnnotationQueue::written, this, [this] {
        m_following.cancel();
        follow();
        emit libraryTouched();
    });
    connect(&m_poll, &QTimer::timeout, this, &SessionController::follow);
    connect(&m_poll, &QTimer::timeout, this, [this] {
        if (m_loading.isRunning() != (m_context.window.cursor().shape() == Qt::BusyCursor))
            m_context.window.setCursor(m_loading.isRunning() ? Qt::BusyCursor : Qt::ArrowCursor);
    });
    m_poll.start(500);
}

void SessionController::open(const QString& path, std::function<void()> then)
{
    m_loading.cancel();
    const auto shown = [this, then] {
        m_context.window.showPage(&m_context.window.sweepPage());
        if (then)
            then();
    };
    if (path == m_context.document.path())
        return shown();
    if (path.isEmpty() || path == m_runs.path()) {
        path.isEmpty() ? m_context.document.showDraft() : m_runs.showRunning();
        return shown();
    }
    load(path, shown);
}

void SessionController::annotate(const QString& path, AnnotationRecord annotation)
{
    AnnotationQueue::instance().add(path, std::move(annotation));
}

void SessionController::load(const QString& path, const std::function<void()>& then)
{
    m_loading.start([path](const std::atomic_bool& cancelled) { return loadAndDerive(path, cancelled); },
                    [this, path, then](Result<LoadedSession> loaded) {
                        if (!loaded) {
                            if (path == m_context.document.path())
                                m_context.document.showDraft();
                            m_context.window.sidebar().setCurrentPath(m_context.document.path());
                            return m_context.showError(loaded.error());
                        }
                        m_follower = loaded->follower;
                        m_context.document.showSession(std::move(loaded->session), path, stateOfFile(path));
                        restoreAdditions();
                        if (!loaded->damage.isEmpty())
                            m_context.window.sweepPage().warn("This file is damaged. " + loaded->damage);
                        then();
                    });
}

void SessionController::keepAdditions()
{
    const SweepDocument& document = m_context.document;
    if (m_additionsRestored && document.state() == State::Saved)
        m_additions.keep(document.path(), document.session().plan(), document.plan());
}

void SessionController::restoreAdditions()
{
    SweepDocument& document = m_context.document;
    if (document.state() != State::Saved || std::exchange(m_additionsRestored, true))
        return;
    // Within one launch of the program, the document has kept them itself, with their undo steps.
    const auto edited = m_additions.find(document.path(), document.session().plan());
    if (edited && document.plan() == document.session().plan() && document.allows(*edited))
        document.edit("Earlier Additions", *edited);
}

bool SessionController::isFollowing() const
{
    const State state = m_context.document.state();
    return state != State::Draft && state != State::Running && !m_loading.isRunning() &&
           m_follower.path() == m_context.document.path();
}

void SessionController::follow()
{
    if (!isFollowing() || m_following.isRunning())
        return;
    const Session& shown = m_context.document.session();
    m_following.start([follower = m_follower, last = shown.lastNumber(), runs = shown.runs()](
                          const std::atomic_bool& cancelled) { return lookAtFile(follower, last, runs, cancelled); },
                      [this](const FileNews& news) {
                          SweepDocument& document = m_context.document;
                          if (!isFollowing())
                              return;
                          if (news.needsLoading)
                              return load(document.path(), [this] { emit libraryTouched(); });
                          const QString damageBefore = std::exchange(m_follower, news.follower).reader().damage();
                          if (const QString damage = m_follower.reader().damage();
                              !damage.isEmpty() && damage != damageBefore)
                              m_context.window.sweepPage().warn("This file is damaged. " + damage);
                          for (const Record& record : news.records)
                              document.apply(record);
                          if (news.state != document.state()) {
                              document.setState(news.state);
                              restoreAdditions();
                              emit libraryTouched();
                          }
                      });
}

} // namespace twinbench
