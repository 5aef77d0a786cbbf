#include "models/common/decoding.h"

#include "models/common/text.h"

#include <QStringDecoder>

#include <algorithm>

namespace twinbench {

DecodedText decodeText(const QByteArray& bytes)
{
    // Stateless, so that a character that is cut off at the very end counts as an error too.
    QStringDecoder decoder(QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8),
                           QStringConverter::Flag::Stateless);
    DecodedText decoded{decoder(bytes)};
    if (decoded.text.contains(QChar::Null)) {
        decoded.warning = "It has zero bytes, so it is not text, or is UTF-16 without a byte order mark. "
                          "Save it as UTF-8.";
    } else if (decoder.hasError()) {
        const QString before = decoded.text.left(decoded.text.indexOf(QChar::ReplacementCharacter));
        decoded.warning = undecodedWarning(1 + std::max(before.count('\n'), before.count('\r')));
    }
    return decoded;
}

QString undecodedWarning(qint64 firstLine)
{
    return text("Line %1 is the first with bytes that are not UTF-8, and they are read as “%2”, so names that "
                "differ only there count as one. Save the file as UTF-8 to keep those characters.",
                firstLine, QString(QChar::ReplacementCharacter));
}

} // namespace twinbench
