#include "app/cli/command.h"

#include "app/storage/files.h"
#include "models/common/decoding.h"
#include "models/common/text.h"

#include <QFileInfo>

#include <cerrno>
#include <cstdio>

namespace twinbench {

void printResult(const QByteArray& bytes)
{
    std::fwrite(bytes.constData(), 1, bytes.size(), stdout);
    std::fflush(stdout);
}

void printNote(const QString& line)
{
    // A note may quote a name or a path as it was given.
    QString shown = line + '\n';
    for (QChar& letter : shown)
        letter = isControlCharacter(letter) && letter != '\n' ? ' ' : letter;
    std::fputs(shown.toUtf8().constData(), stderr);
}

QString decodeAndWarn(const QByteArray& bytes, const QString& path)
{
    const DecodedText decoded = decodeText(bytes);
    if (!decoded.warning.isEmpty())
        printNote(text("%1: %2", path, decoded.warning));
    return decoded.text;
}

int refuse(const Error& error)
{
    printNote("twinbench: " + error.message());
    return exitCode::notStarted;
}

Result<> checkFree(const QString& path, bool replace)
{
    if (!replace && QFileInfo::exists(path))
        return Error{text("%1 already exists.", path), "Choose another name, or replace it with --force."};
    return {};
}

Result<> deliver(const QByteArray& bytes, const QString& path, bool replace)
{
    if (path.isEmpty() || path == "-") {
        printResult(bytes);
        if (std::ferror(stdout) != 0 && errno != EPIPE)
            return Error{text("Cannot write the output: %1.", qt_error_string(errno)), "Check where it is sent."};
        return {};
    }
    if (auto free = checkFree(path, replace); !free)
        return free;
    return writeFile(path, bytes);
}

Result<QString> choiceOf(const QCommandLineParser& parser, const QString& option, const QStringList& choices)
{
    const QString value = parser.isSet(option) ? parser.value(option).toLower() : choices.first();
    if (choices.contains(value))
        return value;
    return Error{text("--%1 cannot be “%2”.", option, oneLine(value, 40)), text("Choose from %1.", choices.join(", "))};
}

} // namespace twinbench
