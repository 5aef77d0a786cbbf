#pragma once

#include "models/records/logged_memory.h"
#include "models/records/offload.h"

#include <QStringList>

namespace twinbench {

/// Where a llama-server put the weights. `lines` are what it logged while it loaded them. Newer builds say that only at
/// a higher log level, and then it follows from the `arguments` and the model's `layers`, unless the server was free to
/// choose. The arguments must include those that it took from its environment.
Offload readOffload(const QString& lines, const QStringList& arguments, std::optional<int> layers);

/// The sizes that llama-server or Ollama logged while it loaded a model. Empty if the lines state none.
LoggedMemory readLoggedMemory(const QString& lines);

} // namespace twinbench
