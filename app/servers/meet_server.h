#pragma once

#include "app/servers/dialect.h"

namespace twinbench {

/// Greets a server and returns its dialect, or one sentence on why it cannot be measured.
/// One that is not recognised and lists no models is refused, unless `tryCompletion` allows asking it for a token.
Task<Result<std::unique_ptr<Dialect>>> meetServer(HttpClient& client, QString dialect, bool tryCompletion,
                                                  QString modelId = {});

Error keyRefusal(const HttpClient& client, int status);

} // namespace twinbench
