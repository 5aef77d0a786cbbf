#pragma once

#include <QByteArray>
#include <QString>

namespace twinbench {

/// The text of a file as people save it: UTF-8 or UTF-16, with or without a BOM, else Latin-1.
QString decodeText(const QByteArray& bytes);

} // namespace twinbench
