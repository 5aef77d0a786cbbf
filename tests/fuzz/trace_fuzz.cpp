// Seeds: tests/fixtures/traces

#include "models/common/decoding.h"
#include "models/conversation/trace.h"
#include "models/prompts/turn_prompts.h"

using namespace twinbench;

/// A trace is refused with a cause, or each of its turns gives a prompt of the length that it states.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size)
{
    const QByteArray bytes(reinterpret_cast<const char*>(data), static_cast<qsizetype>(size));
    const auto trace = readTrace(decodeText(bytes).text);
    if (!trace) {
        if (trace.error().cause.isEmpty())
            qFatal("A trace is refused without a cause.");
        return 0;
    }
    TurnPrompts prompts(*trace, PromptMaker(QString()), 1, size % 2 == 0);
    for (int index = 0; index < std::ssize(trace->turns); ++index) {
        const Turn& turn = trace->turns[index];
        if (turn.sharedTokens >= turn.promptTokens || turn.outputTokens < 1 || turn.pauseMs < 0 ||
            (turn.base && turn.sharedTokens > trace->turns[*turn.base].promptTokens))
            qFatal("A turn is not sound.");
        const Prompt prompt = prompts.promptOf(index);
        if (!trace->hasOwnText() && std::ssize(prompt.ids) != turn.promptTokens)
            qFatal("A prompt has another length than its turn.");
        prompts.addReply({}, 0);
    }
    return 0;
}
