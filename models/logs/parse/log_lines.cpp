#include "models/logs/parse/log_lines.h"

#include "models/common/text.h"

#include <algorithm>
#include <utility>

namespace twinbench {
namespace {

constexpr char escapeByte = '\x1b';
/// Logs that were copied from a web page contain no-break spaces.
constexpr std::string_view noBreakSpace = "\xc2\xa0";
/// An editor may have put this in place of a hyphen between spaces.
constexpr std::string_view enDash = "–";

bool isControlByte(char letter)
{
    return static_cast<unsigned char>(letter) < ' ' && letter != '\t' && letter != escapeByte;
}

bool isUtf8(std::string_view bytes)
{
    return QByteArrayView(bytes.data(), std::ssize(bytes)).isValidUtf8();
}

bool needsCleaning(std::string_view bytes)
{
    const auto contains = [&](char byte) { return bytes.find(byte) != std::string_view::npos; };
    return contains(escapeByte) || contains('\0') || contains(noBreakSpace.back()) || contains(enDash.back());
}

} // namespace

Result<> LogLines::feed(QByteArrayView bytes, const Reader& read)
{
    std::string_view piece(bytes.data(), bytes.size());
    std::string head;
    if (!m_knowsEncoding) {
        m_partial += piece;
        if (m_partial.size() < 4)
            return {};
        m_knowsEncoding = true;
        head = std::exchange(m_partial, {});
        piece = head;
        // UTF-8 is cut into lines as it is, since logs can be gigabytes.
        const auto marked = QStringConverter::encodingForData({piece.data(), std::ssize(piece)});
        if (marked == QStringConverter::Utf8)
            piece.remove_prefix(3);
        else if (marked)
            m_decoder.emplace(*marked);
    }
    if (!m_decoder)
        return split(piece, read);
    const QByteArray utf8 = QString(m_decoder->decode(QByteArrayView(piece.data(), std::ssize(piece)))).toUtf8();
    return split({utf8.constData(), static_cast<size_t>(utf8.size())}, read);
}

Result<> LogLines::split(std::string_view bytes, const Reader& read)
{
    const bool isClean = !needsCleaning(bytes);
    const bool mayHoldBadLine = !m_firstUndecodedLine && !isUtf8(bytes);
    while (!bytes.empty()) {
        if (std::exchange(m_endedAtReturn, false) && bytes.front() == '\n') {
            m_hasLineFeeds = true;
            bytes.remove_prefix(1);
            continue;
        }
        const size_t end = m_hasLineFeeds ? bytes.find('\n') : bytes.find_first_of("\r\n");
        std::string_view line = bytes.substr(0, end);
        if (m_partial.size() + line.size() > longestLogLine)
            return Error{text("Line %1 is longer than the limit of %2 MiB.", m_lines + 1, longestLogLine >> 20),
                         "Check that it is a server's log, or remove that line."};
        const bool isJoined = !m_partial.empty() || end == std::string_view::npos;
        if (isJoined)
            line = m_partial.append(line);
        if (end == std::string_view::npos)
            break;
        m_endedAtReturn = bytes[end] == '\r';
        m_hasLineFeeds = !m_endedAtReturn;
        bytes.remove_prefix(end + 1);
        ++m_lines;
        if (!m_firstUndecodedLine && (mayHoldBadLine || isJoined) && !isUtf8(line))
            m_firstUndecodedLine = m_lines;
        while (line.ends_with('\r'))
            line.remove_suffix(1);
        read(isClean && !isJoined ? line : cleaned(line));
        m_partial.clear();
    }
    return {};
}

std::string_view LogLines::cleaned(std::string_view line)
{
    if (!needsCleaning(line))
        return line;
    // A crash can leave binary bytes in front of the next line. If enough text follows the last of them, keep only that
    // text.
    const auto tail = std::find_if(line.rbegin(), line.rend(), isControlByte) - line.rbegin();
    if (tail >= 24)
        line = line.substr(line.size() - tail);
    m_cleaned.clear();
    for (size_t at = 0; at < line.size(); ++at) {
        if (line[at] == escapeByte && line.substr(at + 1).starts_with('[')) {
            for (at += 2; at < line.size() && line[at] >= '0' && line[at] <= '?';)
                ++at;
        } else if (line.substr(at).starts_with(noBreakSpace)) {
            m_cleaned += ' ';
            ++at;
        } else if (line.substr(at).starts_with(enDash)) {
            m_cleaned += '-';
            at += enDash.size() - 1;
        } else if (line[at] != escapeByte && !isControlByte(line[at])) {
            m_cleaned += line[at];
        }
    }
    return m_cleaned;
}

std::string LogLines::unfinished()
{
    return std::string(cleaned(m_partial));
}

} // namespace twinbench
