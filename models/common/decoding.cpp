#include "models/common/decoding.h"

#include <QStringDecoder>

namespace twinbench {

QString decodeText(const QByteArray& bytes)
{
    auto encoding = QStringConverter::encodingForData(bytes);
    if (!encoding && bytes.size() >= 2 && (bytes[0] == '\0') != (bytes[1] == '\0'))
        encoding = bytes[0] == '\0' ? QStringConverter::Utf16BE : QStringConverter::Utf16LE;
    QStringDecoder decoder(encoding.value_or(QStringConverter::Utf8));
    const QString decoded = decoder(bytes);
    return decoder.hasError() && !encoding ? QString::fromLatin1(bytes) : decoded;
}

} // namespace twinbench
