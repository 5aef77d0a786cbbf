#pragma once

#include <QStringList>

#include <functional>

namespace twinbench {

/// The name, with "…" in place of as many words as it takes to fit. Those that tell it from the others go last.
QString shortNameAmong(const QString& name, const QStringList& others, const std::function<bool(const QString&)>& fits);

} // namespace twinbench
