// Seeds: tests/fixtures/probabilities

#include "app/servers/probability_replies.h"

#include <cmath>

using namespace twinbench;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size)
{
    const QByteArray bytes(reinterpret_cast<const char*>(data), static_cast<qsizetype>(size));
    const auto usual = Distribution::of({{504, spellingOf("The"), -0.5}, {30, spellingOf("."), -2}});
    for (const auto api :
         {ProbabilityApi::LlamaCpp, ProbabilityApi::MlxLm, ProbabilityApi::Ollama, ProbabilityApi::Vllm}) {
        const auto reply = readProbabilities(api, bytes, 2);
        for (const Distribution& told : reply ? reply->distributions : std::vector<Distribution>()) {
            if (told.isEmpty())
                continue;
            for (const Divergence& divergence :
                 {divergenceOf(usual, told, 11), divergenceOf(told, usual, 11), divergenceOf(told, told, 2048)}) {
                if (!std::isfinite(divergence.kl) || !(divergence.massCovered >= 0 && divergence.massCovered <= 1))
                    qFatal("A reply gives a figure that a session cannot hold.");
            }
        }
    }
    return 0;
}
