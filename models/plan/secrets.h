#pragma once

#include "models/plan/plan.h"

namespace twinbench {

constexpr const char* redactedMark = "<redacted>";

/// The plan with API keys in arguments, environments and request fields replaced, fit to be stored.
Plan withoutSecrets(Plan plan);

/// The API keys that the plan's arguments and environments hold, to be kept out of logs and messages.
QStringList secretsIn(const Plan& plan);

QStringList withoutSecrets(QStringList arguments);

QString redacted(QString text, const QStringList& secrets);

/// The value of `--flag value` or `--flag=value`; the last one counts, as it does for the servers.
std::optional<QString> flagValue(const QStringList& arguments, const QStringList& spellings);

} // namespace twinbench
