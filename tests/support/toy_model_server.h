#pragma once

#include "models/plan/plan.h"
#include "tests/support/scripted_server.h"

#include <atomic>

namespace twinbench::test {

/// A language model of a few lines, whose true divergences can be worked out. Each word is a token, and the next token
/// depends only on the last one.
struct ToyModel {
    QString name = "toy-F16";
    /// How much noise is added to the logits, as a quant adds it.
    double damage = 0;
    int vocabulary = 300;
    /// How fast the probabilities fall with a token's rank. 0 is a model that has learnt nothing.
    double steepness = 1.5;
    /// Another tokenizer: it splits each long word in two.
    bool splitsLongWords = false;
    /// Another vocabulary: it gives the same words other ids.
    int idShift = 0;
    /// "llama-server", "mlx-lm" or "vllm".
    QString dialect = "llama-server";
    bool tellsProbabilities = true;
    bool drafts = false;

    /// By id.
    std::vector<double> logprobsAfter(int token) const;
};

double trueDivergence(const ToyModel& reference, const ToyModel& other, int afterToken);

/// Serves a toy model's probabilities in the form of its dialect, and timed requests as any scripted server does.
class ToyModelServer {
public:
    explicit ToyModelServer(ToyModel model);

    const ToyModel& model() const { return m_model; }
    ServerSpec spec() const { return {.url = m_server.url(), .dialect = m_model.dialect}; }
    QList<Request> requests() const { return m_server.requests(); }
    /// The prompt's length and its last token, at each position that it has told probabilities for.
    QList<std::pair<int, int>> positionsTold() const;

    /// It answers so many more requests for probabilities, and then only with errors.
    std::atomic_int answersLeft = std::numeric_limits<int>::max();

private:
    std::optional<Reply> answer(const Request& request);
    Reply tellAlongGrammar(const QJsonObject& body);
    Reply tellAfterText(const QJsonObject& body);
    Reply writeOn(const QJsonObject& body) const;
    std::vector<std::pair<int, QByteArray>> tokenize(const QString& text) const;
    std::vector<int> promptIn(const QJsonObject& body) const;
    /// The likeliest ids with their log-probabilities.
    std::vector<std::pair<int, double>> topAfter(const std::vector<int>& prompt, int count);

    ToyModel m_model;
    mutable std::mutex m_mutex;
    QList<std::pair<int, int>> m_told;
    ScriptedServer m_server;
};

/// A row for each server, with quality alone.
Plan qualityPlanFor(const QList<const ToyModelServer*>& servers, int tier = 64, int positions = 50);

} // namespace twinbench::test
