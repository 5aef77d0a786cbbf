#pragma once

#include <QByteArray>

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <vector>

namespace twinbench::bench {

/// The least that a client can do: one blocking socket. Returns the milliseconds from its first byte to each
/// occurrence of `marker` in the reply.
inline std::vector<double> bareArrivalsMs(int port, const QByteArray& body, const char* marker = "data:")
{
    using Steady = std::chrono::steady_clock;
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
    const Steady::time_point sent = Steady::now();
    if (::write(socket, request.constData(), request.size()) != request.size())
        qFatal("The request was not written whole.");
    std::vector<double> arrivals;
    char buffer[1 << 16];
    for (ssize_t size = 0; (size = ::read(socket, buffer, sizeof buffer)) > 0;) {
        const std::chrono::duration<double, std::milli> elapsed = Steady::now() - sent;
        arrivals.insert(arrivals.end(), QByteArrayView(buffer, size).count(marker), elapsed.count());
    }
    ::close(socket);
    return arrivals;
}

} // namespace twinbench::bench
