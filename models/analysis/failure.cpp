#include "models/analysis/failure.h"

#include "models/common/text.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

/// A model that stops at once still writes its end-of-text token, which the server counts.
bool stoppedAtOnce(const TrialRecord& trial)
{
    return trial.finishReason == "stop" && trial.usage.outputTokens > 0;
}

Finding emptyReply(const LoggedTrial& logged)
{
    const TrialRecord& trial = *logged.record;
    const QString& dialect = logged.visit->server.dialect;
    const QString habit = !trial.error.isEmpty() ? trial.error
                          : dialect == "lm-studio"
                              ? "LM Studio does that when a prompt exceeds the loaded context length."
                          : dialect == "omlx" ? "oMLX does that when its memory guard stops a prefill."
                                              : "The prompt may exceed its context window or its memory limit.";
    return {FindingCode::EmptyReply, text("The server took a prompt of %1 and ended its reply without a token. %2",
                                          counted(trial.sentTokens, "token"), habit.trimmed())};
}

Finding outOfMemory(const TrialRecord& trial)
{
    return {FindingCode::OutOfMemory,
            saysOutOfMemory(trial.error) || trial.httpStatus == 507
                ? trial.error
                : trial.error.trimmed() + " From llama-server on a Mac, that usually means that GPU memory ran out."};
}

} // namespace

std::optional<Finding> failureOf(const LoggedTrial& logged)
{
    const TrialRecord& trial = *logged.record;
    if (!trial.otherModel.isEmpty()) {
        return Finding{FindingCode::OtherModel,
                       text("The reply says that it came from “%1”.", oneLine(trial.otherModel, 200))};
    }
    if (!brokeOff(trial)) {
        if (logged.timing.eventCount > 0)
            return std::nullopt;
        return Finding{FindingCode::CutStream, "The model ended its reply before any text."};
    }
    if (trial.ending == Ending::Stalled)
        return Finding{FindingCode::Stalled, trial.error};
    if (suggestsOutOfMemory(trial.error) || trial.httpStatus == 507)
        return outOfMemory(trial);
    if (trial.ending == Ending::Cut)
        return Finding{FindingCode::CutStream, trial.error};
    if (saysOverContext(trial.error) || trial.httpStatus == 413)
        return Finding{FindingCode::OverContext, trial.error};
    if (trial.ending == Ending::Complete || trial.ending == Ending::Abandoned)
        return emptyReply(logged);
    return Finding{FindingCode::ServerError, trial.error};
}

bool brokeOff(const TrialRecord& trial)
{
    const bool endedInOrder = trial.ending == Ending::Complete || trial.ending == Ending::Abandoned;
    return !endedInOrder || (trial.events.gapsUs.empty() && !stoppedAtOnce(trial));
}

bool chokedOnTokenIds(const TrialRecord& trial)
{
    return trial.promptKind == PromptKind::TokenIds && trial.ending == Ending::ServerError && trial.httpStatus == 200 &&
           !suggestsOutOfMemory(trial.error) && !saysOverContext(trial.error);
}

bool saysOverContext(const QString& message)
{
    static const QRegularExpression pattern(
        "exceed_context|context[ _](length|size|window)|context.{0,30}overflow|maximum context|max_model_len|"
        "(prompt|input).{0,30}too (long|large)|longer than the (model|maximum)",
        QRegularExpression::CaseInsensitiveOption);
    return pattern.match(message).hasMatch();
}

bool saysOutOfMemory(const QString& message)
{
    static const QRegularExpression pattern(
        R"(out ?of ?memory|\bOOM\b|insufficient memory|(failed|unable) to allocate|cannot allocate|bad_alloc|)"
        R"(more system memory|not enough memory|memory[ _](guard|ceiling|exceeded)|memory limit.{0,20}exceed|)"
        R"(exceed.{0,40}memory (limit|budget)|\[metal::malloc\]|too large for available memory|insufficient system resources|)"
        R"(out ?of ?device ?memory)",
        QRegularExpression::CaseInsensitiveOption);
    return pattern.match(message).hasMatch();
}

bool suggestsOutOfMemory(const QString& message)
{
    return saysOutOfMemory(message) || message.contains("Compute error");
}

} // namespace twinbench
