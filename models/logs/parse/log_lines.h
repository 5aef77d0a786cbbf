#pragma once

#include "models/common/result.h"

#include <QByteArrayView>
#include <QStringDecoder>

#include <functional>
#include <string>
#include <string_view>

namespace twinbench {

/// The limit is high because verbose logs put whole prompts on one line.
constexpr size_t longestLogLine = 16 << 20;

/// Splits bytes, which arrive in pieces of any size, into UTF-8 lines. It removes colour codes, line ends and stray
/// binary bytes.
class LogLines {
public:
    using Reader = std::function<void(std::string_view line)>;

    /// Passes on each whole line. Fails at a line beyond the limit.
    Result<> feed(QByteArrayView bytes, const Reader& read);

    /// The last line, if it had no line end.
    std::string unfinished();

    /// The first whole line so far that is not valid UTF-8, counted from 1.
    std::optional<qint64> firstUndecodedLine() const { return m_firstUndecodedLine; }

private:
    Result<> split(std::string_view bytes, const Reader& read);
    std::string_view cleaned(std::string_view line);

    bool m_knowsEncoding = false;
    /// Set if a byte order mark names an encoding other than UTF-8.
    std::optional<QStringDecoder> m_decoder;
    std::optional<qint64> m_firstUndecodedLine;
    /// Whether a line feed has been seen. Until then, a carriage return alone also ends a line.
    bool m_hasLineFeeds = false;
    bool m_endedAtReturn = false;
    std::string m_partial;
    std::string m_cleaned;
    qint64 m_lines = 0;
};

} // namespace twinbench
