#include "tests/app/transport/playback.h"
#include "tests/support/scripted_server.h"
#include "tests/support/test_main.h"

#include <QNetworkProxy>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>

namespace twinbench::test {

class ConnectionTest : public QObject {
    Q_OBJECT

    static TlsIdentity certifyLoopback(const QTemporaryDir& folder)
    {
        const TlsIdentity identity{folder.filePath("certificate.pem"), folder.filePath("key.pem")};
        QProcess openssl;
        openssl.start("openssl",
                      {"req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1", "-addext",
                       "subjectAltName=IP:127.0.0.1", "-keyout", identity.key, "-out", identity.certificate});
        openssl.waitForFinished(120'000);
        return identity;
    }

private slots:
    void noProxyAndNoCompression()
    {
        const HttpServer proxy([](const Request&) { return Reply::plain("", 502); });
        qputenv("http_proxy", proxy.url().toUtf8());
        QNetworkProxy::setApplicationProxy({QNetworkProxy::HttpProxy, "127.0.0.1", static_cast<quint16>(proxy.port())});
        const ScriptedServer server;
        const StreamReport report = readFrom(server.url());
        QNetworkProxy::setApplicationProxy(QNetworkProxy::NoProxy);
        qunsetenv("http_proxy");
        QCOMPARE(report.ending, Ending::Complete);
        QCOMPARE(proxy.connectionCount(), 0);
        QCOMPARE(server.requests().first().headers["accept-encoding"], "identity");
    }

    void hangUpIsNotRetried()
    {
        const HttpServer server(
            [](const Request&) { return Reply{.finish = Reply::Finish::HangUp, .sendsHead = false}; });
        QCOMPARE(readFrom(server.url()).ending, Ending::Cut);
        QCOMPARE(server.requests().size(), 1);
    }

    void closedPortIsUnreachable() { QCOMPARE(readFrom(QString::number(unusedPort())).ending, Ending::Unreachable); }

    void keepAlivesWithoutProgressStall()
    {
        Reply reply{.finish = Reply::Finish::StaySilent};
        for (int index = 0; index < 100'000; ++index)
            reply.pieces << Piece{index * 10.0, ": keepalive 5/10\n\n"};
        const HttpServer server([&](const Request&) { return reply; });
        QCOMPARE(readFrom(server.url(), {100, 100}).ending, Ending::Stalled);
    }

    void silentPrefillOutlastsTheLimitBetweenTokens()
    {
        const ScriptedServer server({.firstTokenMs = 150});
        QCOMPARE(readFrom(server.url(), {60'000, 10}).ending, Ending::Complete);
    }

    void endlessResponseIsRefusedAtItsLimit()
    {
        Reply reply{.framing = Reply::Framing::UntilClose, .finish = Reply::Finish::StaySilent};
        reply.pieces = QList<Piece>(130, {0, ':' + QByteArray(1 << 20, 'x') + '\n'});
        const HttpServer server([&](const Request&) { return reply; });
        QVERIFY(readFrom(server.url()).error.contains("128 MiB"));
    }

    void httpsNeedsATrustedCertificate()
    {
        const QTemporaryDir folder;
        const TlsIdentity identity = certifyLoopback(folder);
        const ScriptedServer server({.apiKey = "sk-over-tls"}, identity);

        const StreamReport untrusted = readFrom(server.url(), {60'000, 60'000}, "sk-over-tls");
        QVERIFY2(untrusted.error.contains("certificate"), qPrintable(untrusted.error));
        QVERIFY(server.requests().isEmpty());

        qputenv("SSL_CERT_FILE", identity.certificate.toUtf8());
        const StreamReport trusted = readFrom(server.url(), {60'000, 60'000}, "sk-over-tls");
        qunsetenv("SSL_CERT_FILE");
        QVERIFY2(trusted.ending == Ending::Complete, qPrintable(trusted.error));
        QCOMPARE(trusted.usage.outputTokens, 3);
    }

    /// Over TLS, a dropped connection is certain to be noticed before anything is sent.
    void aBurstSurvivesDroppedConnectionsAndSendsEachRequestOnce()
    {
        const QTemporaryDir folder;
        const TlsIdentity identity = certifyLoopback(folder);
        ScriptedServer server({}, identity);
        server.dropConnections(4);
        qputenv("SSL_CERT_FILE", identity.certificate.toUtf8());
        const QList<StreamReport> reports = readTogether(server.url(), 16);
        qunsetenv("SSL_CERT_FILE");
        for (const StreamReport& report : reports)
            QVERIFY2(report.ending == Ending::Complete, qPrintable(report.error));
        QCOMPARE(server.requests().size(), 16);
    }
};

TWINBENCH_SUITE(ConnectionTest)

} // namespace twinbench::test

#include "connection_test.moc"
