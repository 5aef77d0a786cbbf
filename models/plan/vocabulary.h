#pragma once

// For anonymising. In a command line, an environment or a setting, only numbers and the words that servers
// define are public. Everything else might be private, and goes through `Replace`.

#include "models/plan/plan.h"

#include <functional>

namespace twinbench {

using Replace = std::function<QString(const QString& word)>;

/// Whether a setting of this name would locate a machine or a person, even by a number.
bool namesAddress(const QString& name);

QString publicValue(const QString& value, const Replace& replace);
/// Also takes a whole command line: a server's program keeps its name, without its folder.
QStringList publicArguments(const QStringList& arguments, const Replace& replace);
TextMap publicEnvironment(const TextMap& environment, const Replace& replace);
TextMap publicSettings(const TextMap& settings, const Replace& replace);

/// Its name and tags are labels, and stay as they are.
Setup publicSetup(const Setup& setup, const Replace& replace);

/// "model.gguf" of "/Users/me/model.gguf" or "me/model.gguf".
QString lastPathPart(const QString& path);

} // namespace twinbench
