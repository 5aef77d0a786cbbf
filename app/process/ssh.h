#pragma once

#include "models/common/result.h"

#include <QStringList>

namespace twinbench {

/// Stands for this machine, which needs no ssh.
constexpr const char* localHost = "local";

/// Refuses a name that ssh, or a ProxyCommand's shell, could take for anything but a host.
Result<> checkHost(const QString& host);

/// Reads "studio-a, studio-b".
Result<QStringList> parseHosts(const QString& typed);

/// The arguments for ssh. `command` follows “twinbench” in the remote shell, so it must be a literal, never users'
/// text.
QStringList sshArguments(const QString& host, const char* command = "remote");

struct LinkFailure {
    Error error;
    /// The network may be the cause, so trying again can help.
    bool transient = false;
};

/// Why a connection ended early, from ssh's exit code and what it and the remote shell wrote.
LinkFailure explainSshExit(const QString& host, int exitCode, const QString& output);

} // namespace twinbench
