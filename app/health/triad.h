#pragma once

#include <cstddef>
#include <memory>

namespace twinbench {

/// Measures memory bandwidth as STREAM's triad does: a = b + 3c over three large arrays, on several threads.
class Triad {
public:
    static constexpr std::size_t arrayBytes = std::size_t{256} << 20;

    explicit Triad(unsigned threads);

    /// Runs for about this long. GB/s, counting two reads and one write an element.
    double run(double seconds);

private:
    unsigned m_threads;
    std::unique_ptr<float[]> m_values;
    std::size_t m_nextChunk = 0;
};

} // namespace twinbench
