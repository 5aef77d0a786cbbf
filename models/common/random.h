#pragma once

#include <QByteArray>

#include <utility>

namespace twinbench {

/// SplitMix64. Integers only, so a salt gives the same prompt with any compiler and standard library.
class Random {
public:
    explicit Random(quint64 seed) : m_state(seed) {}

    quint64 next()
    {
        quint64 mixed = (m_state += 0x9E3779B97F4A7C15ULL);
        mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9ULL;
        mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBULL;
        return mixed ^ (mixed >> 31);
    }

    /// A value in [0, bound).
    quint32 below(quint32 bound) { return static_cast<quint32>(((next() >> 32) * bound) >> 32); }

    template <class List>
    void shuffle(List& items)
    {
        for (auto count = static_cast<quint32>(items.size()); count > 1; --count)
            std::swap(items[count - 1], items[below(count)]);
    }

private:
    quint64 m_state;
};

inline quint64 hashed(quint64 seed, quint64 part)
{
    return Random(Random(seed).next() ^ part).next();
}

inline quint64 hashed(quint64 seed, const QByteArray& part)
{
    for (const char byte : part)
        seed = hashed(seed, static_cast<unsigned char>(byte));
    return seed;
}

} // namespace twinbench
