// bare_client PORT TRIALS: prints each request's TTFT and decode rate, taking every unfinished choice for a token.

#include "tests/bench/bare_socket.h"

#include <cstdio>

int main(int argc, char** argv)
{
    if (argc != 3)
        return 2;
    for (int trial = 0; trial < QByteArray(argv[2]).toInt(); ++trial) {
        const QByteArray body =
            R"({"stream":true,"max_tokens":65,"prompt":[)" + QByteArray("7,").repeated(1023) + "7]}";
        const std::vector<double> times = twinbench::bench::bareArrivalsMs(
            QByteArray(argv[1]).toInt(), QByteArray(body).replace("[7", "[" + QByteArray::number(trial + 10)),
            R"("finish_reason":null)");
        if (times.empty())
            continue;
        const double spanMs = times.back() - times.front();
        std::printf("%f %f\n", times.front(), spanMs > 0 ? static_cast<double>(times.size() - 1) * 1000 / spanMs : 0);
    }
    return 0;
}
