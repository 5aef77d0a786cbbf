#include "app/process/ssh.h"

#include "models/common/text.h"
#include "models/compare/comparison.h"
#include "models/plan/spelling.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

/// It goes through sh, since the login shell can be fish or csh, whose syntax differs. It extends PATH, since a shell
/// that ssh starts has not read the user's profile.
constexpr const char* remoteShellCommand =
    "sh -c 'PATH=\"$PATH:$HOME/.local/bin:$HOME/bin:/opt/homebrew/bin:/usr/local/bin:"
    "/Applications/Twinbench.app/Contents/MacOS\" exec twinbench %1'";

struct SshComplaint {
    const char* words;
    /// %1 is the host.
    const char* cause;
    const char* remedy;
    bool transient = false;
};

constexpr SshComplaint sshComplaints[] = {
    {"IDENTIFICATION HAS CHANGED", "The host key of %1 has changed.",
     "Run “ssh %1” in a terminal, and remove the old key as it says only if you know why it changed."},
    {"Host key verification failed", "The host key of %1 is not known yet.",
     "Run “ssh %1” once in a terminal, check the fingerprint and accept it."},
    {R"(Permission denied \(|Too many authentication failures)", "%1 refused your ssh key.",
     "Install it with “ssh-copy-id %1”, or unlock it with “ssh-add”: Twinbench never asks for a password."},
    {"Could not resolve hostname", "ssh cannot find the address of %1.",
     "Check that “ssh %1” works in a terminal: the spelling, the network and ~/.ssh/config.", true},
    {"Connection refused", "%1 refused the ssh connection.",
     "Start sshd on %1; on a Mac, turn on Remote Login in System Settings > General > Sharing.", true},
    {"No route to host", "There is no route to %1.",
     "Check that %1 is on. On a Mac, also allow Twinbench, or the terminal that started it, in System Settings > "
     "Privacy & Security > Local Network.",
     true},
    {"timed out|not responding|is unreachable|Host is down", "%1 does not answer.",
     "Check that %1 is awake and on the network.", true},
};

} // namespace

Result<> checkHost(const QString& host)
{
    static const QRegularExpression name(R"(\A(ssh://)?[\w\[](?!.*@-)[\w.@:%+\[\]-]{0,252}\z)",
                                         QRegularExpression::UseUnicodePropertiesOption);
    if (name.match(host).hasMatch())
        return {};
    return Error{
        text("“%1” is not a host name.", oneLine(host, 60)),
        "Write it as you would after “ssh”, such as studio-a or me@studio-a.local. Put options in ~/.ssh/config."};
}

Result<QStringList> parseHosts(const QString& typed)
{
    const QStringList hosts = splitList(typed);
    if (hosts.isEmpty() || hosts.size() > mostComparedSessions) {
        return Error{text("%1 named; a run takes 1 to %2.", counted(hosts.size(), "machine"), mostComparedSessions),
                     "List them like studio-a,studio-b. “local” is this machine."};
    }
    for (const QString& host : hosts) {
        if (const auto checked = checkHost(host); !checked)
            return checked.error();
        if (hosts.count(host) > 1)
            return Error{text("%1 is named twice.", host), "Name each machine once: two sweeps would slow each other."};
    }
    return hosts;
}

QStringList sshArguments(const QString& host, const char* command)
{
    QStringList arguments{"-T"};
    // The last three override settings in ~/.ssh/config that suit interactive logins but would disturb this one.
    for (const char* option : {"BatchMode=yes", "ConnectTimeout=15", "ServerAliveInterval=10", "ServerAliveCountMax=3",
                               "RemoteCommand=none", "ClearAllForwardings=yes", "LogLevel=ERROR"})
        arguments << "-o" << option;
    return arguments << "--" << host << text(remoteShellCommand, command);
}

LinkFailure explainSshExit(const QString& host, int exitCode, const QString& output)
{
    constexpr int sshItselfFailed = 255;
    constexpr int commandNotFound = 127;
    const QString lastWords = oneLine(output.trimmed().section('\n', -1), 200);
    const QString quoted = lastWords.isEmpty() ? QString() : text(" (“%1”)", lastWords);
    if (exitCode == sshItselfFailed) {
        for (const SshComplaint& complaint : sshComplaints) {
            if (output.contains(QRegularExpression(complaint.words)))
                return {{text(complaint.cause, host), text(complaint.remedy, host)}, complaint.transient};
        }
    } else if (exitCode == commandNotFound && !output.contains("error while loading")) {
        return {{text("Twinbench is not installed on %1, or not on its PATH.", host),
                 "Run installers/bootstrap.sh there, or put Twinbench.app in its /Applications."}};
    } else if (output.contains("neither a command nor a file")) {
        return {{text("The Twinbench on %1 is too old to be run from here.", host), "Update it."}};
    }
    return {{text("The connection to %1 ended%2.", host, quoted),
             text("Check that “ssh %1 twinbench --version” works in a terminal.", host)},
            true};
}

} // namespace twinbench
