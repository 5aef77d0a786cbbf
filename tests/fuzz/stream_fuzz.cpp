// Seeds: tests/fixtures/stream

#include "app/servers/sse_decoder.h"
#include "app/transport/stream_reader.h"

using namespace twinbench;

namespace {

StreamReport readInPieces(const QByteArray& bytes, qsizetype size)
{
    StreamReader reader(std::make_unique<SseDecoder>(SseQuirks{true, true, true, "<think>"}), 100);
    reader.read({0, WireEvent::Kind::Sent, 0});
    for (qsizetype from = 0; from < bytes.size(); from += size)
        reader.read({0, WireEvent::Kind::Data, 1, bytes.mid(from, size)});
    reader.read({0, WireEvent::Kind::Closed, 1});
    return reader.report();
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size)
{
    const QByteArray bytes(reinterpret_cast<const char*>(data), static_cast<qsizetype>(size));
    if (!readInPieces(bytes, 5).ending)
        qFatal("A closed stream has no ending.");
    const QByteArray reply = "HTTP/1.0 200 OK\r\n\r\n" + bytes;
    const StreamReport whole = readInPieces(reply, reply.size());
    const StreamReport split = readInPieces(reply, 7);
    if (whole.events != split.events || whole.usage != split.usage || whole.ending != split.ending)
        qFatal("The split changes what a stream says.");
    return 0;
}
