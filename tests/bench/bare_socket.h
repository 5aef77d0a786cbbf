#pragma once

#include "app/async/clock.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

namespace twinbench::bench {

/// The least that a client can do: one blocking socket. Returns the milliseconds from its first byte to the first
/// event.
inline double bareTtftMs(int port, const QByteArray& body)
{
    const QByteArray request =
        "POST /v1/completions HTTP/1.1\r\nContent-Length: " + QByteArray::number(body.size()) + "\r\n\r\n" + body;
    const int socket = ::socket(AF_INET, SOCK_STREAM, 0);
    const int on = 1;
    ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address.sin_port = htons(static_cast<quint16>(port));
    if (::connect(socket, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0)
        qFatal("The scripted server does not answer.");
    const qint64 sentUs = monotonicUs();
    if (::write(socket, request.constData(), request.size()) != request.size())
        qFatal("The request was not written whole.");
    qint64 firstUs = 0;
    char buffer[4096];
    for (ssize_t size = 0; (size = ::read(socket, buffer, sizeof buffer)) > 0;) {
        if (const qint64 nowUs = monotonicUs(); firstUs == 0 && QByteArrayView(buffer, size).contains("data:"))
            firstUs = nowUs;
    }
    ::close(socket);
    return static_cast<double>(firstUs - sentUs) / 1000;
}

} // namespace twinbench::bench
