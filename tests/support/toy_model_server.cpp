#include "tests/support/toy_model_server.h"

#include "models/common/random.h"

#include <QJsonArray>
#include <QRegularExpression>

#include <cmath>
#include <numeric>

namespace twinbench::test {
namespace {

QByteArray wordOfId(const ToyModel& model, int id)
{
    return " w" + QByteArray::number((id + model.vocabulary - model.idShift) % model.vocabulary);
}

QByteArray exactly(double number)
{
    return QByteArray::number(number, 'g', 9);
}

} // namespace

std::vector<double> ToyModel::logprobsAfter(int token) const
{
    const int word = (token + vocabulary - idShift) % vocabulary;
    std::vector<double> logits(vocabulary);
    Random noise(word);
    double sum = 0;
    for (int rank = 0; rank < vocabulary; ++rank) {
        const double logit = -steepness * std::log(rank + 1) + damage * (noise.below(2001) / 1000.0 - 1);
        logits[(word * 31LL + rank * 7LL + idShift) % vocabulary] = logit;
        sum += std::exp(logit);
    }
    for (double& logit : logits)
        logit -= std::log(sum);
    return logits;
}

double trueDivergence(const ToyModel& reference, const ToyModel& other, int afterToken)
{
    const std::vector<double> own = reference.logprobsAfter(afterToken);
    const std::vector<double> others = other.logprobsAfter(afterToken);
    return std::inner_product(own.begin(), own.end(), others.begin(), 0.0, std::plus(),
                              [](double p, double q) { return std::exp(p) * (p - q); });
}

ToyModelServer::ToyModelServer(ToyModel model)
    : m_model(std::move(model)),
      m_server({.models = {m_model.dialect == "mlx-lm" ? "/models/" + m_model.name : m_model.name},
                .route = [this](const Request& request) { return answer(request); }})
{
}

QList<std::pair<int, int>> ToyModelServer::positionsTold() const
{
    const std::scoped_lock locked(m_mutex);
    return m_told;
}

std::optional<Reply> ToyModelServer::answer(const Request& request)
{
    const QJsonObject body = request.json();
    if (request.path == "/tokenize" && body.contains("with_pieces")) {
        QByteArrayList tokens;
        for (const auto& [id, piece] : tokenize(body["content"].toString())) {
            QByteArrayList bytes;
            for (const char byte : piece)
                bytes << QByteArray::number(static_cast<unsigned char>(byte));
            tokens << R"({"id":)" + QByteArray::number(id) + R"(,"piece":[)" + bytes.join(',') + "]}";
        }
        return Reply::plain(R"({"tokens":[)" + tokens.join(',') + "]}");
    }
    if (body.contains("n_probs") || body.contains("logprobs")) {
        if (answersLeft-- <= 0)
            return Reply::plain(R"({"error": {"message": "the toy is tired"}})", 500);
        return body.contains("n_probs") ? tellAlongGrammar(body) : tellAfterText(body);
    }
    return body.contains("seed") ? std::optional(writeOn(body)) : std::nullopt;
}

Reply ToyModelServer::tellAlongGrammar(const QJsonObject& body)
{
    static const QRegularExpression forcedId(R"(<\[(\d+)\]>)");
    std::vector<int> prompt = promptIn(body);
    const auto promptTokens = static_cast<int>(prompt.size());
    auto forced = forcedId.globalMatch(body["grammar"].toString());
    QByteArray stream;
    for (int count = 1; count <= body["n_predict"].toInt(); ++count) {
        const auto top = topAfter(prompt, body["n_probs"].toInt());
        prompt.push_back(forced.hasNext() ? forced.next().captured(1).toInt() : top.front().first);
        QByteArrayList listed;
        for (const auto& [id, logprob] : top) {
            listed << R"({"id":)" + QByteArray::number(id) + R"(,"token":")" + wordOfId(m_model, id) +
                          R"(","logprob":)" + exactly(logprob) + '}';
        }
        stream += R"(data: {"stop":false,"tokens_predicted":)" + QByteArray::number(count) +
                  R"(,"completion_probabilities":[{"id":)" + QByteArray::number(prompt.back()) +
                  R"(,"top_logprobs":[)" + (m_model.tellsProbabilities ? listed.join(',') : "") + "]}]}\n\n";
    }
    const QJsonObject timings{{"draft_n", m_model.drafts ? 3 : 0}};
    return Reply::plain(stream + sse({{"stop", true}, {"tokens_evaluated", promptTokens}, {"timings", timings}}));
}

Reply ToyModelServer::tellAfterText(const QJsonObject& body)
{
    const bool isMlx = m_model.dialect == "mlx-lm";
    const std::vector<int> prompt = promptIn(body);
    QJsonArray unsorted;
    QJsonObject byName;
    for (const auto& [id, logprob] : topAfter(prompt, body[isMlx ? "top_logprobs" : "logprobs"].toInt())) {
        unsorted.prepend(QJsonObject{
            {"id", id}, {"token", QString(wordOfId(m_model, id)).replace(' ', u'Ġ')}, {"logprob", logprob}});
        byName["token_id:" + QString::number(id)] = logprob;
    }
    const QJsonObject logprobs = isMlx ? QJsonObject{{"content", QJsonArray{QJsonObject{{"top_logprobs", unsorted}}}}}
                                       : QJsonObject{{"top_logprobs", QJsonArray{byName}}};
    return Reply::json(
        {{"choices", QJsonArray{QJsonObject{{"logprobs", m_model.tellsProbabilities ? logprobs : QJsonObject()}}}},
         {"usage", QJsonObject{{"prompt_tokens", static_cast<int>(prompt.size())}}}});
}

Reply ToyModelServer::writeOn(const QJsonObject& body) const
{
    Random random(body["seed"].toInt());
    QByteArray words;
    for (int count = 0; count < body["max_tokens"].toInt(); ++count)
        words += wordOfId(m_model, static_cast<int>(random.below(m_model.vocabulary)));
    return Reply::json({{"choices", QJsonArray{QJsonObject{{"text", QString(words)}}}}});
}

std::vector<std::pair<int, QByteArray>> ToyModelServer::tokenize(const QString& text) const
{
    static const QRegularExpression wholeWords(R"(\s*\S+|\s+)");
    static const QRegularExpression halfWords(R"(\s*\S{1,3}|\s+)");
    std::vector<std::pair<int, QByteArray>> tokens;
    for (const auto& match : (m_model.splitsLongWords ? halfWords : wholeWords).globalMatch(text)) {
        const QByteArray piece = match.captured().toUtf8();
        bool isOwnWord = false;
        const quint64 own = piece.mid(2).toULongLong(&isOwnWord);
        const quint64 word = isOwnWord && piece.startsWith(" w") ? own : hashed(0, piece) >> 1;
        tokens.emplace_back((word + m_model.idShift) % m_model.vocabulary, piece);
    }
    return tokens;
}

std::vector<int> ToyModelServer::promptIn(const QJsonObject& body) const
{
    std::vector<int> ids;
    for (const auto& token : tokenize(body["prompt"].toString()))
        ids.push_back(token.first);
    for (const auto& id : body["prompt"].toArray())
        ids.push_back(id.toInt());
    return ids;
}

std::vector<std::pair<int, double>> ToyModelServer::topAfter(const std::vector<int>& prompt, int count)
{
    const std::vector<double> logprobs = m_model.logprobsAfter(prompt.back());
    std::vector<int> ids(logprobs.size());
    std::iota(ids.begin(), ids.end(), 0);
    const auto end = ids.begin() + std::min(count, m_model.vocabulary);
    std::partial_sort(ids.begin(), end, ids.end(), [&](int a, int b) { return logprobs[a] > logprobs[b]; });
    std::vector<std::pair<int, double>> top;
    for (auto id = ids.begin(); id != end; ++id)
        top.emplace_back(*id, logprobs[*id]);
    const std::scoped_lock locked(m_mutex);
    m_told.append({static_cast<int>(prompt.size()), prompt.back()});
    return top;
}

Plan qualityPlanFor(const QList<const ToyModelServer*>& servers, int tier, int positions)
{
    Plan plan{.name = "Test", .contexts = {tier}, .modes = {Mode::Quality}, .trials = 1, .outputTokens = 4};
    plan.quality.positions = positions;
    for (const ToyModelServer* server : servers) {
        const QString name = "server" + QString::number(plan.rows.size() + 1);
        plan.servers[name] = server->spec();
        plan.rows << RowSpec{.server = name};
    }
    plan.assignRowKeys();
    return plan;
}

} // namespace twinbench::test
