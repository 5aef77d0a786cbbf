#pragma once

#include <QByteArray>
#include <QString>

namespace twinbench {

struct DecodedText {
    QString text;
    /// Empty if all of it decoded. Otherwise it names the cause and the way out, and the caller must show it.
    QString warning;
};

/// Decodes a file as its byte order mark says, or as UTF-8 if it has none. No other encoding is guessed: a byte that
/// does not decode becomes U+FFFD, and the rest is kept.
DecodedText decodeText(const QByteArray& bytes);

/// The warning of `decodeText`, for a reader that takes its bytes in pieces.
QString undecodedWarning(qint64 firstLine);

} // namespace twinbench
