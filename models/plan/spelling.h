#pragma once

#include "models/common/result.h"
#include "models/plan/plan.h"

namespace twinbench {

/// Reads "4K", "4k", "4096", "4,096", "1.5K" or "1M".
Result<int> parseTier(const QString& typed);

/// "4K" for 4096; "262,079" where no whole K fits.
QString tierText(int tokens);

Result<Mode> parseMode(const QString& typed);

Result<RowOrder> parseRowOrder(const QString& typed);

/// Reads "07:00", "7:00" or "7:00 am".
Result<QTime> parseTimeOfDay(const QString& typed);

/// Splits a typed list at commas, semicolons and spaces.
QStringList splitList(const QString& typed);

/// Where a server listens, whichever way its URL was typed.
struct Endpoint {
    bool tls = false;
    QString host;
    int port = 0;
    /// What precedes "/v1" behind a proxy: empty, or "/upstream/name".
    QString prefix;

    QString authority() const;
    QString url() const;
    bool isLoopback() const;
    bool operator==(const Endpoint&) const = default;
};

/// Takes a URL with or without scheme, "/v1" or a trailing slash, or a bare port. Refuses one that holds a key.
Result<Endpoint> parseEndpoint(const QString& typed);

} // namespace twinbench
