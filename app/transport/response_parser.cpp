#include "app/transport/response_parser.h"

#include "models/common/text.h"

// Boost 1.74 would use std::result_of, which libc++ drops in C++20.
#define BOOST_ASIO_HAS_STD_INVOKE_RESULT 1
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include <limits>

namespace twinbench {

namespace http = boost::beast::http;

struct ResponseParser::State {
    std::optional<http::response_parser<http::string_body>> parser;
    QByteArray unparsed;

    void reset()
    {
        parser.emplace();
        parser->header_limit(64 << 10);
        parser->body_limit(std::numeric_limits<std::uint32_t>::max());
    }
};

ResponseParser::ResponseParser() : m_state(std::make_unique<State>())
{
    m_state->reset();
}

ResponseParser::ResponseParser(ResponseParser&&) noexcept = default;
ResponseParser::~ResponseParser() = default;

Result<QByteArray> ResponseParser::feed(QByteArrayView bytes)
{
    QByteArray& unparsed = m_state->unparsed.append(bytes);
    qsizetype used = 0;
    while (used < unparsed.size() && !isDone()) {
        boost::beast::error_code error;
        used += static_cast<qsizetype>(m_state->parser->put(
            boost::asio::const_buffer(unparsed.constData() + used, unparsed.size() - used), error));
        if (error == http::error::need_more)
            break;
        if (error)
            return Error{text("the reply is not valid HTTP (%1)", QString::fromStdString(error.message()))};
        if (isDone() && status() < 200)
            m_state->reset();
    }
    unparsed.remove(0, used);
    std::string& body = m_state->parser->get().body();
    const QByteArray piece = QByteArray::fromStdString(body);
    body.clear();
    return piece;
}

void ResponseParser::close()
{
    boost::beast::error_code partial;
    if (m_state->parser->got_some() && !isDone())
        m_state->parser->put_eof(partial);
}

bool ResponseParser::isDone() const
{
    return m_state->parser->is_done();
}

int ResponseParser::status() const
{
    return m_state->parser->is_header_done() ? static_cast<int>(m_state->parser->get().result_int()) : 0;
}

QByteArray ResponseParser::header(const char* name) const
{
    const auto value = m_state->parser->get()[name];
    return {value.data(), static_cast<qsizetype>(value.size())};
}

} // namespace twinbench
