#pragma once

#include "models/common/random.h"
#include "models/figures/picture.h"
#include "models/views/answers.h"
#include "tests/models/schedule/played_run.h"

#include <QTest>
#include <cmath>

namespace twinbench::test {

/// A run against a server with a known cost for each token, which by default is like Qwen 32B on an M3 Ultra.
struct PlayedPass : PlayedRun {
    explicit PlayedPass(const Plan& plan) : PlayedRun(plan)
    {
        alter = [this](TrialRecord& trial) { serve(trial, sent.last()); };
    }

    static Plan planTo(int top, int passes = 1, const QStringList& rows = {"a"})
    {
        QList<int> tiers;
        for (int tier = top / 64; tier <= top; tier *= 2)
            tiers << tier;
        Plan plan = planIn({Mode::OnePass}, tiers, passes, rows);
        plan.outputTokens = 129;
        return plan;
    }

    double prefillMs(int from, int to) const
    {
        double ms = 0;
        for (int depth = from; depth < to; ++depth)
            ms += tokenMs(depth);
        return ms;
    }

    double trueTtftMs(int depth) const { return overheadMs + overheadPerTokenMs * depth + prefillMs(0, depth); }
    const RowResult& row() const { return builder.session().result("r1"); }
    const CellResult& cell(int tier) const { return builder.cell({"r1", tier, Mode::OnePass}); }

    qsizetype count(Role role) const
    {
        return std::ranges::count_if(sent, [&](const RoundRequest& request) { return request.role == role; });
    }

    /// What the warm-up leaves behind: the cost of a request, and whether the counter works.
    void warmUp(const QString& key)
    {
        TrialRecord first = trialOf({key, 16}, overheadMs);
        first.role = Role::FirstRequest;
        builder.addTrial(first);
        for (const Mode mode : {Mode::Uncached, Mode::Cached}) {
            const int cached = mode == Mode::Cached ? keeps(512) : 0;
            TrialRecord trial = trialOf({key, 512, mode}, overheadMs + prefillMs(cached, 512));
            trial.role = Role::WarmUp;
            trial.usage.cachedTokens =
                hasCounter ? std::optional(mode == Mode::Cached ? claims(512) : 0) : std::nullopt;
            builder.addTrial(trial);
        }
    }

    void serve(TrialRecord& trial, const RoundRequest& request)
    {
        if (std::exchange(m_warmedUp, builder.session().result(request.cell.row).visit) !=
            builder.session().result(request.cell.row).visit)
            warmUp(request.cell.row);
        const int depth = request.promptTokens + request.addedTokens;
        const int cached = request.base ? keeps(request.expectedCachedTokens) : 0;
        const double luck = std::exp(noise * (static_cast<double>(random.below(2001)) / 1000 - 1)) * slowdown;
        const double readingMs = prefillMs(cached, depth) * luck;
        const TrialRecord timed = trialOf({trial.cell.row, depth}, overheadMs + overheadPerTokenMs * depth + readingMs,
                                          1000 / decodeMs(depth) / luck, request.outputTokens);
        trial.events = timed.events;
        trial.usage = timed.usage;
        trial.sentTokens = depth;
        trial.askedTokens = request.outputTokens;
        trial.usage.cachedTokens =
            hasCounter ? std::optional(request.base ? claims(request.expectedCachedTokens) : 0) : std::nullopt;
        if (hasTimer)
            trial.usage.prefillMs = readingMs;
        busyMs += overheadMs + readingMs + (request.outputTokens - 1) * decodeMs(depth);
        if (then)
            then(trial);
    }

    std::function<double(int)> tokenMs = [](int depth) { return 3 + depth / 19'000.0; };
    std::function<double(int)> decodeMs = [](int depth) { return 32 + depth / 1500.0; };
    /// How much of a prompt that it has seen the server takes from its cache, and how much it says.
    std::function<int(int)> keeps = [](int held) { return held - 1; };
    std::function<int(int)> claims = [this](int held) { return keeps(held); };
    std::function<void(TrialRecord&)> then;
    double overheadMs = 400;
    double overheadPerTokenMs = 0;
    double noise = 0;
    double slowdown = 1;
    bool hasCounter = true;
    bool hasTimer = false;
    double busyMs = 0;
    Random random{1};

private:
    std::shared_ptr<const Visit> m_warmedUp;
};

} // namespace twinbench::test

#define VERIFY_WITHIN(value, truth, share)                                                                             \
    QVERIFY2(std::abs((value) / (truth)-1) <= (share), qPrintable(QString("%1 against %2").arg(value).arg(truth)))

namespace twinbench::test::passes {

constexpr int k = 1024;
constexpr int top = 128 * k;

inline void verifyEveryTier(const PlayedPass& run, double share = 0.005)
{
    for (const int tier : run.builder.session().plan().contexts) {
        QVERIFY2(run.cell(tier).ttftMs, qPrintable(joined(run.steps)));
        VERIFY_WITHIN(run.cell(tier).ttftMs->median, run.trueTtftMs(tier), share);
        VERIFY_WITHIN(run.cell(tier).prefillTps->median, tier * 1000 / run.trueTtftMs(tier), share);
        VERIFY_WITHIN(run.cell(tier).decodeTps->median, 1000 / run.decodeMs(tier), share);
    }
}

inline ChartSpec chartOf(const QList<CompareSide>& sides, Metric metric)
{
    return std::get<ChartSpec>(*pictureOf(sourceRowsOf(sides), {.slice = {{{metric}}}}));
}

inline QString answersIn(const PlayedPass& run)
{
    return answersOf(run.builder.session()).value(0).sentences.join(' ');
}

} // namespace twinbench::test::passes
