#pragma once

#include "app/process/ssh.h"
#include "app/remote/protocol.h"

#include <QProcess>
#include <QTimer>

namespace twinbench {

/// One connection to `twinbench remote` on a machine. Signals come from the event loop, never from `open`.
class RemoteLink : public QObject {
    Q_OBJECT

public:
    explicit RemoteLink(QString host, QObject* parent = nullptr);
    ~RemoteLink() override { close(); }

    /// Closes the connection before it. The request is sent once the remote machine has greeted.
    void open(const RemoteRequest& request);
    /// No signal follows. A sweep on the remote machine carries on.
    void close();
    /// The remote machine was given the latest request, and may have acted on it.
    bool wasGreeted() const { return m_greeted; }

signals:
    void replied(const twinbench::RemoteReply& reply);
    /// The connection ended, or the request was refused. A receiver that has all it wants closes before that.
    void failed(const twinbench::LinkFailure& failure);

private:
    void readLines();
    void readLine(const QByteArray& line);
    void fail(LinkFailure failure);

    QString m_host;
    QByteArray m_request;
    QStringList m_neededFeatures;
    QProcess* m_process = nullptr;
    QTimer m_deadline{this};
    /// What is reported if the deadline passes.
    LinkFailure m_failureAtDeadline;
    QByteArray m_errorOutput;
    bool m_greeted = false;
    bool m_awaitsOneReply = false;
};

} // namespace twinbench
