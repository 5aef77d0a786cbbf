#include "app/remote/host_request.h"

#include "app/process/ssh.h"
#include "app/remote/remote_paths.h"

namespace twinbench {

RunRequest requestForHost(RunRequest sweep, const QString& host)
{
    if (host != localHost) {
        sweep.machineName = host.section("://", -1).section('@', -1);
        sweep.apiKeys.clear();
        sweep.needsIdleMachine = false;
    }
    return sweep;
}

RunRequest sweepOnHost(RunRequest sweep, const QString& host)
{
    sweep = requestForHost(std::move(sweep), host);
    sweep.plan = planOnHost(*sweep.plan, host);
    addKeysFromEnvironment(sweep.apiKeys, *sweep.plan);
    return sweep;
}

void addKeysFromEnvironment(TextMap& keys, const Plan& plan)
{
    for (auto server = plan.servers.begin(); server != plan.servers.end(); ++server) {
        const QString key =
            server->apiKeyEnv.isEmpty() ? QString() : qEnvironmentVariable(qPrintable(server->apiKeyEnv));
        if (!key.isEmpty() && !keys.contains(server.key()))
            keys[server.key()] = key;
    }
}

} // namespace twinbench
