#pragma once

// First, since moc 6.4 fails on a standard header that comes before any of Qt.
#include <QtGlobal>

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

// In a unity build GCC takes each source for a header, and then warns of every lambda in a coroutine's frame.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif

namespace twinbench {
namespace detail {

template <class T>
struct TaskValue {
    std::optional<T> value;

    void return_value(T result) { value.emplace(std::move(result)); }
    T take() { return std::move(*value); }
};

template <>
struct TaskValue<void> {
    void return_void() {}
    void take() {}
};

} // namespace detail

/// A coroutine: a function that can wait without blocking its thread. It begins when it is awaited or started.
/// Destroying it cancels it: its local variables are destroyed, among them any task that it is waiting for.
///
/// GCC 12 destroys a braced temporary or a lambda twice if it stands inside a `co_await` expression, and miscompiles
/// `co_await` inside `?:`, `&&` or `||`. Name such arguments first, and give `co_await` a statement of its own.
template <class T = void>
class [[nodiscard]] Task {
public:
    struct promise_type;
    using Handle = std::coroutine_handle<promise_type>;

    struct ResumeWaiting : std::suspend_always {
        std::coroutine_handle<> await_suspend(Handle finished) noexcept { return finished.promise().waiting; }
    };

    struct promise_type : detail::TaskValue<T> {
        std::coroutine_handle<> waiting = std::noop_coroutine();

        promise_type() = default;
        Task get_return_object() { return Task(Handle::from_promise(*this)); }
        std::suspend_always initial_suspend() noexcept { return {}; }
        ResumeWaiting final_suspend() noexcept { return {}; }
        void unhandled_exception() { std::terminate(); }
    };

    Task() = default;
    Task(Task&& other) noexcept : m_handle(std::exchange(other.m_handle, {})) {}
    Task& operator=(Task other) noexcept
    {
        std::swap(m_handle, other.m_handle);
        return *this;
    }
    ~Task()
    {
        if (m_handle)
            m_handle.destroy();
    }

    /// Begins a task that no other task awaits. It runs until its first wait.
    void start() { m_handle.resume(); }

    bool await_ready() const { return false; }
    Handle await_suspend(std::coroutine_handle<> waiting)
    {
        m_handle.promise().waiting = waiting;
        return m_handle;
    }
    T await_resume() { return m_handle.promise().take(); }

private:
    explicit Task(Handle handle) : m_handle(handle) {}

    Handle m_handle;
};

} // namespace twinbench
