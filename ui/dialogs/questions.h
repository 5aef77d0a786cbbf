#pragma once

#include "models/common/result.h"

#include <QStringList>

#include <functional>

class QObject;
class QWidget;

namespace twinbench {

// None of these blocks, and none calls back if the analyst cancels.

/// One line of text, which must not be empty.
void askForLine(QWidget* parent, const QString& title, const QString& introduction, const QString& label,
                const QString& value, std::function<void(const QString&)> done);

void askForNotes(QWidget* parent, const QString& notes, std::function<void(const QString&)> done);

/// Cancel is the default, so that a stray Return does nothing.
void askToConfirm(QWidget* parent, const QString& title, const QString& explanation, const QString& acceptText,
                  std::function<void()> done);

/// Shows the exact commands that a plan from a file would run.
void askToLaunch(QWidget* parent, const QStringList& commands, std::function<void()> done);

/// Asks for a server's URL and API key, and passes them to `connect`, with the dialog as the context for its request.
/// `connect` reports the outcome through the `ServerAnswer`, which it must not call once the dialog is gone.
using ServerAnswer = std::function<void(const Result<>&)>;
void askForServer(QWidget* parent, const QString& url,
                  std::function<void(const QString&, const QString&, QObject*, ServerAnswer)> connect);

struct Preferences {
    QString machineName;
    QString ports;
    QStringList modelFolders;
    QString appearance;
};

void askForPreferences(QWidget* parent, const Preferences& now, std::function<Result<>(const Preferences&)> submit);

} // namespace twinbench
