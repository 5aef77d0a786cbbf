// Tells ThreadSanitizer how Qt synchronises threads.
//
// Debian's Qt is not instrumented and locks with futexes of its own, so the sanitizer sees none of its ordering, and
// would report every queued call as a race. Suppressing reports that pass through Qt would hide real races too,
// since nearly all our code runs under an event loop. Instead, the linker sends our calls to the Qt functions below
// through wrappers (`--wrap`, see threads.cmake), which announce the ordering that Qt guarantees.
//
// A false report after a change most likely means that the code uses a further means of Qt, such as QSemaphore or
// a blocking queued connection. Add a wrapper here, and a case to race_canary.cpp.

#include <QCoreApplication>
#include <QFutureInterface>
#include <QThread>
#include <QThreadPool>
#include <QThreadStorage>
#include <QWaitCondition>

#include <sanitizer/tsan_interface.h>
#include <sched.h>

#include <cstdarg>

/// Declares `real<name>`, which is Qt's function, and begins the definition of its wrapper. A member function takes
/// its object as the first parameter.
#define WRAP(Result, name, symbol, ...)                                                                                \
    Result real##name(__VA_ARGS__) asm("__real_" symbol);                                                              \
    Result wrapped##name(__VA_ARGS__) asm("__wrap_" symbol);                                                           \
    Result wrapped##name(__VA_ARGS__)

namespace {

// The sanitizer orders a release before a later acquire of the same address. A sender's address stands for its
// signals, and a pool's for its finished work. These give an object further addresses.

void* deletionOf(void* object)
{
    return static_cast<char*>(object) + 1;
}

void* endOf(QThread* thread)
{
    return reinterpret_cast<char*>(thread) + 2;
}

/// An event does not say which future it is about, so all futures share one address.
char finishedFutures;

bool acquireBeforeEvent(void** receiverAndEvent)
{
    const QEvent::Type type = static_cast<QEvent*>(receiverAndEvent[1])->type();
    if (type == QEvent::FutureCallOut)
        __tsan_acquire(&finishedFutures);
    else if (type == QEvent::DeferredDelete)
        __tsan_acquire(deletionOf(receiverAndEvent[0]));
    return false;
}

const bool registered = QInternal::registerCallback(QInternal::EventNotifyCallback, acquireBeforeEvent);

/// Qt destroys a thread's storage after its last deferred deletes, and before `wait` returns.
struct ThreadEnd {
    QThread* thread;

    ~ThreadEnd() { __tsan_release(endOf(thread)); }
};

/// Stands in for a slot or a queued function. A call comes after the slot's creation and after the signal that caused
/// it. Its destruction, by whichever thread drops the last reference, comes after all calls.
class OrderedSlot : public QtPrivate::QSlotObjectBase {
public:
    OrderedSlot(QSlotObjectBase* slot, const QObject* sender)
        : QSlotObjectBase(dispatch), m_slot(slot), m_sender(const_cast<QObject*>(sender))
    {
        __tsan_release(this);
    }

private:
    static void dispatch(int operation, QSlotObjectBase* base, QObject* receiver, void** arguments, bool* equal)
    {
        auto* self = static_cast<OrderedSlot*>(base);
        __tsan_acquire(self);
        if (operation == Call) {
            if (self->m_sender)
                __tsan_acquire(self->m_sender);
            self->m_slot->call(receiver, arguments);
            __tsan_release(deletionOf(self));
        } else if (operation == Compare) {
            *equal = self->m_slot->compare(arguments);
        } else if (operation == Destroy) {
            __tsan_acquire(deletionOf(self));
            self->m_slot->destroyIfLastRef();
            delete self;
        }
    }

    QSlotObjectBase* m_slot;
    QObject* m_sender;
};

} // namespace

WRAP(bool, InvokeMethod,
     "_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPv",
     QObject* receiver, QtPrivate::QSlotObjectBase* call, Qt::ConnectionType type, void* result)
{
    return realInvokeMethod(receiver, new OrderedSlot(call, nullptr), type, result);
}

WRAP(QMetaObject::Connection, Connect,
     "_ZN7QObject11connectImplEPKS_PPvS1_S3_PN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPKiPK11QMetaObject",
     const QObject* sender, void** signal, const QObject* receiver, void** member, QtPrivate::QSlotObjectBase* slot,
     Qt::ConnectionType type, const int* argumentTypes, const QMetaObject* senderType)
{
    return realConnect(sender, signal, receiver, member, new OrderedSlot(slot, sender), type, argumentTypes,
                       senderType);
}

WRAP(void, Activate, "_ZN11QMetaObject8activateEP7QObjectPKS_iPPv", QObject* sender, const QMetaObject* type,
     int signal, void** arguments)
{
    __tsan_release(sender);
    realActivate(sender, type, signal, arguments);
}

WRAP(void, DeleteLater, "_ZN7QObject11deleteLaterEv", QObject* object)
{
    __tsan_release(deletionOf(object));
    realDeleteLater(object);
}

WRAP(void, StartThread, "_ZN7QThread5startENS_8PriorityE", QThread* thread, QThread::Priority priority)
{
    // Never destroyed, since threads can outlive static objects.
    static auto* const ends = new QThreadStorage<ThreadEnd*>;
    QObject::connect(
        thread, &QThread::started, thread, [thread] { ends->setLocalData(new ThreadEnd{thread}); },
        static_cast<Qt::ConnectionType>(Qt::DirectConnection | Qt::SingleShotConnection));
    realStartThread(thread, priority);
}

WRAP(bool, WaitForThread, "_ZN7QThread4waitE14QDeadlineTimer", QThread* thread, QDeadlineTimer deadline)
{
    const bool ended = realWaitForThread(thread, deadline);
    if (ended)
        __tsan_acquire(endOf(thread));
    return ended;
}

WRAP(void, StartInPool, "_ZN11QThreadPool5startESt8functionIFvvEEi", QThreadPool* pool, std::function<void()> work,
     int priority)
{
    auto* handedOver = new std::function<void()>(std::move(work));
    QRunnable* runnable = QRunnable::create([pool, handedOver] {
        __tsan_acquire(handedOver);
        (*handedOver)();
        delete handedOver;
        __tsan_release(pool);
    });
    __tsan_release(handedOver);
    pool->start(runnable, priority);
}

WRAP(bool, WaitForPool, "_ZN11QThreadPool11waitForDoneEi", QThreadPool* pool, int milliseconds)
{
    const bool done = realWaitForPool(pool, milliseconds);
    if (done)
        __tsan_acquire(pool);
    return done;
}

// QMutex's inline functions announce its locking themselves, but a wait unlocks and locks it inside Qt.
WRAP(bool, WaitForCondition, "_ZN14QWaitCondition4waitEP6QMutex14QDeadlineTimer", QWaitCondition* condition,
     QMutex* mutex, QDeadlineTimer deadline)
{
    __tsan_mutex_pre_unlock(mutex, 0);
    __tsan_mutex_post_unlock(mutex, 0);
    const bool woken = realWaitForCondition(condition, mutex, deadline);
    __tsan_mutex_pre_lock(mutex, 0);
    __tsan_mutex_post_lock(mutex, 0, 0);
    return woken;
}

WRAP(void, FinishFuture, "_ZN20QFutureInterfaceBase14reportFinishedEv", QFutureInterfaceBase* future)
{
    __tsan_release(&finishedFutures);
    realFinishFuture(future);
}

/// QProcess starts a child that shares our memory until it execs. The sanitizer takes every clone for a fork, and
/// would reset its own state in that shared memory. So the child gets a copy instead, as it does on other systems.
int sanitizersClone(int (*run)(void*), void* stack, int flags, void* argument, ...) asm("__interceptor_clone");

int clone(int (*run)(void*), void* stack, int flags, void* argument, ...) noexcept
{
    va_list rest;
    va_start(rest, argument);
    void* const parentId = va_arg(rest, void*);
    void* const threadStorage = va_arg(rest, void*);
    void* const childId = va_arg(rest, void*);
    va_end(rest);
    return sanitizersClone(run, stack, flags & ~CLONE_VM, argument, parentId, threadStorage, childId);
}
