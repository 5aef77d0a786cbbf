#include "tests/support/test_machines.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QStandardPaths>
#include <QThread>

#include <unistd.h>

#include <csignal>

namespace twinbench::test {

TestMachines::TestMachines()
{
    const QString ssh = QStandardPaths::findExecutable("ssh");
    if (ssh.isEmpty() || !QFile::exists("/usr/sbin/sshd")) {
        m_problem = "OpenSSH's client or server is not installed.";
        return;
    }
    // When root starts sshd, it refuses to run unless this folder exists.
    if (::geteuid() == 0)
        QDir().mkpath("/run/sshd");
    for (const char* key : {"host_key", "key", "other_key"})
        QProcess::execute("ssh-keygen", {"-q", "-t", "ed25519", "-N", "", "-f", path(key)});
    for (const auto& [hosts, key] :
         {std::pair("known_hosts", "host_key.pub"), std::pair("stale_hosts", "other_key.pub")}) {
        QFile file(path(key));
        write(hosts, "twin " + (file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray()));
    }
    QByteArray config = startSshd(m_sshdA, "studio-a");
    config += startSshd(m_sshdB, "studio-b");
    config += QString("Host closed\n Port %2\n"
                      "Host stranger\n UserKnownHostsFile /dev/null\n"
                      "Host rebuilt\n UserKnownHostsFile %1/stale_hosts\n"
                      "Host locked\n IdentityFile %1/other_key\n"
                      "Host * !locked\n IdentityFile %1/key\n"
                      "Host *\n HostName 127.0.0.1\n HostKeyAlias twin\n UserKnownHostsFile %1/known_hosts\n"
                      " GlobalKnownHostsFile /dev/null\n IdentitiesOnly yes\n IdentityAgent none\n UpdateHostKeys no\n")
                  .arg(m_folder.path(), QString::number(unusedPort()))
                  .toUtf8();
    write("ssh_config", config);
    write("bin/ssh",
          QString("#!/bin/sh\nfor word; do host=$last; last=$word; done\n"
                  "printf '%s\\n' \"$*\" >> %1/ssh_calls\n"
                  "[ -e \"%1/$host.cut\" ] && exec %2 -F %1/ssh_config closed true\n"
                  "echo $$ > \"%1/$host.pid\"\nexec %2 -F %1/ssh_config \"$@\"\n")
              .arg(m_folder.path(), ssh)
              .toUtf8(),
          true);
    qputenv("PATH", path("bin").toUtf8() + ':' + m_path);
}

TestMachines::~TestMachines()
{
    release();
    qputenv("PATH", m_path);
    for (QProcess* sshd : {&m_sshdA, &m_sshdB}) {
        sshd->terminate();
        sshd->waitForFinished();
    }
}

void TestMachines::write(const QString& name, const QByteArray& bytes, bool executable) const
{
    QDir().mkpath(QFileInfo(path(name)).path());
    // Remove it first: it may be a link to the real program, which writing would overwrite.
    QFile::remove(path(name));
    QFile file(path(name));
    if (file.open(QIODevice::WriteOnly) && file.write(bytes) >= 0 && executable)
        file.setPermissions(file.permissions() | QFile::ExeOwner);
}

QString TestMachines::writePlan(const QJsonObject& changes) const
{
    QJsonObject plan{{"servers", QJsonObject{{"own", m_serverA.url()}}},
                     {"rows", QJsonArray{"scripted-7b-Q4_K_M"}},
                     {"contexts", QJsonArray{256, 512}},
                     {"modes", QJsonArray{"uncached"}},
                     {"output_tokens", 17},
                     {"paths_on", QJsonObject{{"studio-b", QJsonObject{{m_serverA.url(), m_serverB.url()}}}}}};
    for (const QString& field : changes.keys())
        plan[field] = changes[field];
    write("plan.json", QJsonDocument(plan).toJson());
    return path("plan.json");
}

QStringList TestMachines::sessionsOn(const QString& host) const
{
    QStringList paths;
    for (const QFileInfo& file : QDir(path(host + "/sessions")).entryInfoList({"*.twinbench"}))
        paths << file.filePath();
    return paths;
}

bool TestMachines::bothAreHeld() const
{
    return m_serverA.completions().size() > m_holdAt && m_serverB.completions().size() > m_holdAt;
}

void TestMachines::cutNetwork(const QString& host) const
{
    write(host + ".cut", {});
    QFile file(path(host + ".pid"));
    if (const int ssh = file.open(QIODevice::ReadOnly) ? file.readAll().trimmed().toInt() : 0; ssh > 0)
        ::kill(ssh, SIGKILL);
}

void TestMachines::mendNetwork() const
{
    QFile::remove(path("studio-a.cut"));
    QFile::remove(path("studio-b.cut"));
}

Script TestMachines::heldScript(double prefillTps)
{
    return {.prefillTps = prefillTps, .decodeTps = 400, .alter = [this](const Completion& completion, Reply&) {
                while (completion.index >= m_holdAt)
                    QThread::msleep(5);
            }};
}

QByteArray TestMachines::startSshd(QProcess& sshd, const QString& host)
{
    const QString port = QString::number(unusedPort());
    // This folder is not on the default PATH, so the program is found only if the remote command adds it.
    QDir().mkpath(path(host + "/.local/bin"));
    QFile::link(TWINBENCH_PROGRAM, path(host + "/.local/bin/twinbench"));
    write(
        host + "/sshd_config",
        QString(
            "ListenAddress 127.0.0.1:%3\nHostKey %1/host_key\nAuthorizedKeysFile %1/key.pub\nPidFile none\n"
            "StrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\n"
            "SetEnv HOME=%2 PATH=/usr/bin:/bin TWINBENCH_HOME=%2 TWINBENCH_PORTS=none TWINBENCH_MODEL_FOLDERS=%2/none\n"
            "ForceCommand printf 'Welcome\\n{\"reply\": \"refused\"}\\nno line end'; eval \"$SSH_ORIGINAL_COMMAND\"\n")
            .arg(m_folder.path(), path(host), port)
            .toUtf8());
    sshd.setReadChannel(QProcess::StandardError);
    sshd.start("/usr/sbin/sshd", {"-D", "-e", "-f", path(host + "/sshd_config")});
    QByteArray said;
    while (!said.contains("listening") && sshd.waitForReadyRead())
        said += sshd.readAll();
    if (!said.contains("listening"))
        m_problem = "sshd did not start: " + said;
    return QString("Host %1\n Port %2\n")
        .arg(host == "studio-a" ? "studio-a stranger rebuilt locked" : host, port)
        .toUtf8();
}

} // namespace twinbench::test
