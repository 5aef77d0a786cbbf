#pragma once

#include "app/transport/http_client.h"
#include "models/common/result.h"

namespace twinbench {

/// What a server shows before any model is named. Servers are told apart by these bodies, never by port or status.
struct Greeting {
    HttpReply models;
    HttpReply root;
    HttpReply lmStudio;
    HttpReply props;
    HttpReply status;
    HttpReply health;
    /// The `owned_by` of the first listed model.
    QString owner;
    bool listsModels = false;

    bool wantsKey() const { return models.status == 401 || models.status == 403; }
};

/// Whether a reply of /health is a 200 from a server that takes no completion yet, as mlx-vlm and Rapid-MLX send.
bool saysStillLoading(const HttpReply& health);

Error notReady(const HttpClient& client);

/// Sends only GETs, none of which can make a server load a model.
Task<Greeting> greet(HttpClient& client, qint64 timeoutMs);

} // namespace twinbench
