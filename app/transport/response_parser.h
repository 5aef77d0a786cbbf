#pragma once

#include "models/common/result.h"

#include <QByteArray>

#include <memory>

namespace twinbench {

/// HTTP/1 framing: status, headers, and a body that is chunked, counted or ended by the close.
class ResponseParser {
public:
    ResponseParser();
    ResponseParser(ResponseParser&&) noexcept;
    ~ResponseParser();

    /// Returns the part of the body that these bytes hold.
    Result<QByteArray> feed(QByteArrayView bytes);
    /// The connection has closed, which completes a body that has no other end.
    void close();

    bool isDone() const;
    /// 0 until the head is whole.
    int status() const;
    QByteArray header(const char* name) const;

private:
    struct State;

    std::unique_ptr<State> m_state;
};

} // namespace twinbench
