#include "app/remote/remote_link.h"

#include "app/process/guarded_process.h"
#include "app/process/programs.h"
#include "models/common/text.h"
#include "models/records/session_reader.h"

#include <unistd.h>

namespace twinbench {

RemoteLink::RemoteLink(QString host, QObject* parent) : QObject(parent), m_host(std::move(host))
{
    m_deadline.setSingleShot(true);
    m_deadline.callOnTimeout(this, [this] { fail(m_failureAtDeadline); });
}

void RemoteLink::open(const RemoteRequest& request)
{
    constexpr int greetingMs = 45'000;
    close();
    m_request = serializeRequest(request);
    m_neededFeatures = featuresNeededBy(request.sweep.plan.value_or(Plan()));
    m_awaitsOneReply = request.kind == RemoteRequest::Kind::Resolve;
    m_greeted = false;
    m_errorOutput.clear();
    const bool isLocal = m_host == localHost;
    const auto checked = checkHost(m_host);
    const auto program = !checked ? checked.error() : isLocal ? ownProgram() : findProgram("ssh");
    if (!program) {
        m_failureAtDeadline = {program.error()};
        return m_deadline.start(0);
    }
    m_failureAtDeadline = {
        {text("Twinbench on %1 did not answer in time.", m_host),
         text("Check that “ssh %1 twinbench --version” works in a terminal, and asks nothing.", m_host)},
        true};
    m_deadline.start(greetingMs);

    m_process = new QProcess(this);
    // ssh gets no terminal. So a jump host cannot ask for a password, and Ctrl-C does not kill ssh before Twinbench
    // has told the remote machine to stop.
    m_process->setChildProcessModifier([] { ::setsid(); });
    connect(m_process, &QProcess::readyReadStandardOutput, this, &RemoteLink::readLines);
    connect(m_process, &QProcess::readyReadStandardError, this,
            [this] { m_errorOutput = (m_errorOutput + m_process->readAllStandardError()).right(8000); });
    connect(m_process, &QProcess::finished, this,
            [this](int code) { fail(explainSshExit(m_host, code, QString::fromUtf8(m_errorOutput))); });
    connect(m_process, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart) {
            m_failureAtDeadline = {
                {text("Cannot start %1: %2.", m_process->program(), m_process->errorString()), "Install it again."}};
            m_deadline.start(0);
        }
    });
    m_process->start(*program, isLocal ? QStringList{"remote"} : sshArguments(m_host));
}

void RemoteLink::close()
{
    m_deadline.stop();
    if (QProcess* process = std::exchange(m_process, nullptr)) {
        process->disconnect(this);
        process->kill();
        process->waitForFinished(1000);
        process->deleteLater();
    }
}

void RemoteLink::readLines()
{
    // A slot that handles a line may close this connection or open another, and then the loop must end.
    for (const QProcess* const reading = m_process; m_process == reading;) {
        if (m_process->canReadLine())
            readLine(m_process->readLine());
        else if (m_process->bytesAvailable() > 4 * maxRecordBytes)
            fail({{text("%1 sends something other than Twinbench's replies.", m_host),
                   "Check its shell's start-up files."}});
        else
            return;
    }
}

void RemoteLink::readLine(const QByteArray& line)
{
    constexpr int resolvingMs = 180'000;
    if (m_greeted) {
        const auto reply = parseReply(line);
        if (const Error* refusal = reply ? std::get_if<Error>(&*reply) : nullptr)
            fail({{text("%1: %2", m_host, refusal->cause), refusal->remedy}});
        else if (reply)
            emit replied(*reply);
        return;
    }
    const auto format = greetedFormat(line);
    if (!format)
        return;
    if (*format != remoteFormat) {
        return fail({{text("The Twinbench on %1 speaks %2, and this one %3.", m_host, *format, remoteFormat),
                      "Install the same version on both machines."}});
    }
    for (const QString& feature : std::as_const(m_neededFeatures)) {
        if (!greetedFeatures(line).contains(feature)) {
            return fail({{text("The Twinbench on %1 is too old for the plan's “%2”.", m_host, feature),
                          text("Update Twinbench on %1.", m_host)}});
        }
    }
    m_greeted = true;
    m_errorOutput.clear();
    m_deadline.stop();
    if (m_awaitsOneReply)
        m_deadline.start(resolvingMs);
    m_process->write(m_request);
}

void RemoteLink::fail(LinkFailure failure)
{
    close();
    emit failed(failure);
}

} // namespace twinbench
