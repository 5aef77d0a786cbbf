#include "app/storage/annotations.h"

#include "app/storage/session_file.h"

#include <QDir>
#include <QFileInfo>
#include <QThreadPool>

namespace twinbench {
namespace {

/// The same for every spelling of a path, whether or not the file exists yet.
QString annotatedFileKey(const QString& path)
{
    const QFileInfo info(path);
    if (info.exists())
        return info.canonicalFilePath();
    const QString folder = info.dir().canonicalPath();
    return folder.isEmpty() ? info.absoluteFilePath() : QDir(folder).filePath(info.fileName());
}

} // namespace

AnnotationQueue& AnnotationQueue::instance()
{
    static AnnotationQueue queue;
    return queue;
}

void AnnotationQueue::add(const QString& path, AnnotationRecord annotation)
{
    annotation.madeAt = QDateTime::currentDateTimeUtc();
    add(path, std::vector<RecordBody>{std::move(annotation)});
}

void AnnotationQueue::add(const QString& path, std::vector<RecordBody> records)
{
    const QString key = annotatedFileKey(path);
    const QMutexLocker locked(&m_mutex);
    std::vector<RecordBody>& waiting = m_files[key].waiting;
    const bool wasIdle = waiting.empty();
    std::ranges::move(records, std::back_inserter(waiting));
    if (wasIdle && !waiting.empty())
        dispatch(key);
}

bool AnnotationQueue::isLockedByOthers(const QString& path)
{
    const QString key = annotatedFileKey(path);
    const QMutexLocker locked(&m_mutex);
    return !m_files[key].writingInBackground && isBeingWritten(path);
}

void AnnotationQueue::dispatch(const QString& path)
{
    const File& file = m_files[path];
    if (file.waiting.empty() || file.writingInBackground)
        return;
    if (file.holder)
        QMetaObject::invokeMethod(file.holder, &AnnotationInbox::deliver, Qt::QueuedConnection);
    else
        QThreadPool::globalInstance()->start([this, path] { writeInBackground(path); });
}

void AnnotationQueue::writeInBackground(const QString& path)
{
    QMutexLocker locked(&m_mutex);
    File& state = m_files[path];
    if (state.holder || state.waiting.empty() || std::exchange(state.writingInBackground, true))
        return;
    locked.unlock();
    const auto append = [&]() -> Result<> {
        const auto file = SessionFile::open(path);
        // Taken only now: opening reads the whole file, and all that was added meanwhile can share one write.
        std::vector<RecordBody> annotations = takeWaiting(path);
        if (!file)
            return file.error();
        const auto appended = (*file)->append(std::move(annotations));
        return appended ? Result<>() : appended.error();
    };
    const Result<> appended = append();
    locked.relock();
    state.writingInBackground = false;
    m_backgroundWriteEnded.wakeAll();
    dispatch(path);
    locked.unlock();
    if (appended)
        emit written();
    else
        emit failed(appended.error());
}

std::vector<RecordBody> AnnotationQueue::takeWaiting(const QString& path)
{
    const QMutexLocker locked(&m_mutex);
    return std::exchange(m_files[path].waiting, {});
}

AnnotationInbox::AnnotationInbox(const QString& path) : m_path(annotatedFileKey(path))
{
    AnnotationQueue& queue = AnnotationQueue::instance();
    const QMutexLocker locked(&queue.m_mutex);
    AnnotationQueue::File& file = queue.m_files[m_path];
    // A second holder is about to be refused the file's lock.
    if (!file.holder)
        file.holder = this;
    while (file.writingInBackground)
        queue.m_backgroundWriteEnded.wait(&queue.m_mutex);
}

AnnotationInbox::~AnnotationInbox()
{
    AnnotationQueue& queue = AnnotationQueue::instance();
    const QMutexLocker locked(&queue.m_mutex);
    if (AnnotationQueue::File& file = queue.m_files[m_path]; file.holder == this) {
        file.holder = nullptr;
        queue.dispatch(m_path);
    }
}

void AnnotationInbox::deliverTo(Writer writer)
{
    m_writer = std::move(writer);
    deliver();
}

void AnnotationInbox::deliver()
{
    if (!m_writer)
        return;
    if (auto annotations = AnnotationQueue::instance().takeWaiting(m_path); !annotations.empty())
        m_writer(std::move(annotations));
}

} // namespace twinbench
