#pragma once

#include "models/common/result.h"

#include <QCommandLineParser>

namespace twinbench {

namespace exitCode {
constexpr int done = 0;
/// Done, but a cell has no accepted trial, or a gate tripped.
constexpr int flawed = 1;
constexpr int notStarted = 2;
constexpr int interrupted = 130;
} // namespace exitCode

/// A subcommand. It runs under a QCoreApplication.
struct Command {
    const char* name;
    /// One line for --help. Empty: a hidden command.
    const char* summary;
    /// Adds its options and positional arguments.
    void (*declare)(QCommandLineParser& parser);
    int (*run)(const QCommandLineParser& parser);
    /// Whether this call draws pictures, and so runs under a QApplication on the offscreen platform instead.
    bool (*paints)(const QCommandLineParser& parser) = nullptr;
};

/// Results go to standard output.
void printResult(const QByteArray& bytes);

/// Progress and warnings go to standard error, a line each.
void printNote(const QString& line);

/// The text of a file. If some bytes do not decode, it prints a warning that names the file.
QString decodeAndWarn(const QByteArray& bytes, const QString& path);

/// Prints the error and returns `exitCode::notStarted`.
int refuse(const Error& error);

/// Refuses a file that exists, unless `replace` is set.
Result<> checkFree(const QString& path, bool replace);

/// Writes to the file, or to standard output if `path` is empty. An existing file stays unless `replace` is set.
Result<> deliver(const QByteArray& bytes, const QString& path, bool replace);

/// The option's value if it is one of `choices`; the first of them if it was not given.
Result<QString> choiceOf(const QCommandLineParser& parser, const QString& option, const QStringList& choices);

} // namespace twinbench
