#pragma once

#include "models/common/result.h"
#include "models/records/records.h"

#include <QMutex>
#include <QObject>
#include <QWaitCondition>

#include <functional>
#include <map>

namespace twinbench {

class AnnotationInbox;

/// The one way to add an annotation to a session file. Only the holder of a file's lock can write to it. If that is a
/// runner or a mirror of this process, the annotation goes to its inbox. Otherwise a background thread writes it.
/// There is one queue for the process, as there is one lock for each file.
class AnnotationQueue : public QObject {
    Q_OBJECT

public:
    static AnnotationQueue& instance();

    /// Returns at once, on any thread. Annotations of one file keep their order. It sets `madeAt`.
    void add(const QString& path, AnnotationRecord annotation);
    /// The same for other records that the analyst adds, such as imported figures. They are written together.
    void add(const QString& path, std::vector<RecordBody> records);
    /// Like `isBeingWritten`, but the background thread's brief hold does not count, since an inbox waits for it.
    bool isLockedByOthers(const QString& path);

signals:
    /// Annotations were written by the background thread. A holder reports its own records and failures.
    void written();
    void failed(const twinbench::Error& error);

private:
    friend class AnnotationInbox;

    struct File {
        std::vector<RecordBody> waiting;
        AnnotationInbox* holder = nullptr;
        bool writingInBackground = false;
    };

    /// Call it with the mutex held.
    void dispatch(const QString& path);
    void writeInBackground(const QString& path);
    std::vector<RecordBody> takeWaiting(const QString& path);

    QMutex m_mutex;
    QWaitCondition m_backgroundWriteEnded;
    std::map<QString, File> m_files;
};

/// Whoever holds a session file for long makes one of these before opening the file, and destroys it after closing it.
/// So the holder never loses the lock to an annotation, and no annotation fails because of the holder.
class AnnotationInbox : public QObject {
public:
    using Writer = std::function<void(std::vector<RecordBody>)>;

    /// Waits for a background write to this file that is under way.
    explicit AnnotationInbox(const QString& path);
    /// Annotations that it has not delivered go to the background thread.
    ~AnnotationInbox() override;

    /// Gives `writer` those that are waiting, before it returns, and later ones from this thread's event loop.
    void deliverTo(Writer writer);

private:
    friend class AnnotationQueue;

    void deliver();

    QString m_path;
    Writer m_writer;
};

} // namespace twinbench
