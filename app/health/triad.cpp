#include "app/health/triad.h"

#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

namespace twinbench {
namespace {

constexpr std::size_t elements = Triad::arrayBytes / sizeof(float);
constexpr std::size_t chunkElements = std::size_t{1} << 18;
constexpr std::size_t chunks = elements / chunkElements;

template <class Work>
void onThreads(unsigned count, const Work& work)
{
    std::vector<std::thread> threads;
    for (unsigned index = 0; index < count; ++index)
        threads.emplace_back(work);
    for (std::thread& thread : threads)
        thread.join();
}

/// Hidden from ThreadSanitizer, whose records of these writes take so long to set up that the probe would be stopped
/// for giving no reading. Each chunk is filled by one thread only.
__attribute__((no_sanitize("thread"))) void fillChunk(float* values)
{
    for (std::size_t index = 0; index < chunkElements; ++index)
        values[index] = 1;
}

void triadChunk(float* __restrict a, const float* __restrict b, const float* __restrict c)
{
    for (std::size_t index = 0; index < chunkElements; ++index)
        a[index] = b[index] + 3 * c[index];
}

} // namespace

Triad::Triad(unsigned threads) : m_threads(threads), m_values(new float[3 * elements])
{
    std::atomic_size_t next = 0;
    onThreads(m_threads, [&] {
        for (std::size_t chunk = next++; chunk < 3 * chunks; chunk = next++)
            fillChunk(&m_values[chunk * chunkElements]);
    });
}

double Triad::run(double seconds)
{
    using Clock = std::chrono::steady_clock;
    const Clock::time_point began = Clock::now();
    const auto elapsed = [began] { return std::chrono::duration<double>(Clock::now() - began).count(); };
    // Threads take chunks as they come free, so that efficiency cores do not hold the others up.
    std::atomic_size_t next = m_nextChunk;
    onThreads(m_threads, [&] {
        do {
            float* a = &m_values[next++ % chunks * chunkElements];
            triadChunk(a, a + elements, a + 2 * elements);
        } while (elapsed() < seconds);
    });
    const std::size_t bytes = (next - m_nextChunk) * chunkElements * sizeof(float) * 3;
    m_nextChunk = next;
    return static_cast<double>(bytes) / elapsed() / 1e9;
}

} // namespace twinbench
