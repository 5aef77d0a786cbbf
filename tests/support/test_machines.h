#pragma once

#include "tests/support/scripted_server.h"

#include <QProcess>
#include <QTemporaryDir>

#include <atomic>

namespace twinbench::test {

/// "studio-a" and "studio-b": a real sshd and a scripted LLM server each, on loopback ports, with keys, homes and an
/// ssh config of their own. While it exists, `ssh` on this process's PATH reads that config alone.
class TestMachines {
public:
    TestMachines();
    ~TestMachines();

    /// Empty if both sshds listen.
    QString problem() const { return m_problem; }
    QString path(const QString& name) const { return m_folder.filePath(name); }
    void write(const QString& name, const QByteArray& bytes, bool executable = false) const;
    /// Writes a plan of one row and two tiers, for which each machine has its own server. Returns its path.
    QString writePlan(const QJsonObject& changes = {}) const;
    /// The session files in a machine's own library.
    QStringList sessionsOn(const QString& host) const;
    const ScriptedServer& server(const QString& host) const { return host == "studio-a" ? m_serverA : m_serverB; }

    /// Each server delays its reply to the completion with this index until a higher index is set.
    void holdAt(int completion) { m_holdAt = completion; }
    bool bothAreHeld() const;
    void release() { holdAt(INT_MAX); }
    /// Kills the latest ssh to a host. The next ones fail too, until `mendNetwork`.
    void cutNetwork(const QString& host) const;
    void mendNetwork() const;

private:
    Script heldScript(double prefillTps);
    QByteArray startSshd(QProcess& sshd, const QString& host);

    QTemporaryDir m_folder;
    QByteArray m_path = qgetenv("PATH");
    QString m_problem;
    std::atomic_int m_holdAt = INT_MAX;
    ScriptedServer m_serverA{heldScript(40'000)};
    ScriptedServer m_serverB{heldScript(4000)};
    QProcess m_sshdA;
    QProcess m_sshdB;
};

} // namespace twinbench::test

/// Skips a test where OpenSSH's server is missing, except in CI.
#define TWINBENCH_NEED(machines)                                                                                       \
    if (!(machines).problem().isEmpty() && qEnvironmentVariable("CI") != "true")                                       \
        QSKIP(qPrintable((machines).problem()));                                                                       \
    QCOMPARE((machines).problem(), QString())
