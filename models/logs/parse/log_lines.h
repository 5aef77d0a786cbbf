#pragma once

#include "models/common/result.h"

#include <QByteArrayView>
#include <QStringDecoder>

#include <functional>
#include <string>
#include <string_view>

namespace twinbench {

/// Verbose logs hold whole prompts, so a line may be long, but not endless.
constexpr size_t longestLogLine = 16 << 20;

/// Cuts bytes that come in pieces of any size into UTF-8 lines without colour codes, line ends or stray binary.
class LogLines {
public:
    using Reader = std::function<void(std::string_view line)>;

    /// Passes on each whole line. Fails at a line beyond the limit.
    Result<> feed(QByteArrayView bytes, const Reader& read);

    /// The last line, if it had no line end.
    std::string unfinished();

private:
    Result<> split(std::string_view bytes, const Reader& read);
    std::string_view cleaned(std::string_view line);

    bool m_knowsEncoding = false;
    std::optional<QStringDecoder> m_utf16;
    /// Until one is seen, a carriage return alone ends a line too.
    bool m_hasLineFeeds = false;
    bool m_endedAtReturn = false;
    std::string m_partial;
    std::string m_cleaned;
    qint64 m_lines = 0;
};

} // namespace twinbench
