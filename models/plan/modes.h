#pragma once

#include "models/common/names.h"

#include <QList>

#include <algorithm>
#include <array>

namespace twinbench {

/// The state that the server is in when a cell's request arrives. Code asks `modeInfo` what a mode means.
enum class Mode { Uncached, OnePass, Cached, FollowUp, ColdStart, Agent, CacheAudit, Quality };

/// One row of the table of modes.
struct ModeInfo {
    /// Its name in plans, sessions and CSV.
    const char* id;
    /// Its name in the window, in charts and in sentences.
    const char* name;
    /// What a menu or a heading calls all its trials.
    const char* plural;
    /// The prompt begins with one that the server has just seen, and so should come from its prefix cache.
    bool repeatsPrompt = false;
    /// New tokens that follow the repeated prompt.
    int addedTokens = 0;
    /// The server is started anew for each trial, and the clock runs from that start.
    bool startsCold = false;
    /// One prompt grows, step by step, through all tiers. A trial is one such pass.
    bool climbs = false;
    /// A trial is one play of a conversation, and a cell's streams are its agents. A plan chooses such a mode as its
    /// `workload`, and then has no other.
    bool plays = false;
    /// Nothing is timed. The row scores passages of text, and its probabilities are held against a reference row's.
    bool scores = false;

    /// A report's heading. The part before the colon must stand alone.
    const char* title;
    /// For a report's table of definitions.
    const char* definition;
    /// The line above the grid, for someone who is planning a sweep.
    const char* hint;
    /// The check box above the grid that adds it to the plan, and its tooltip. Null for a cold mode, which Cold adds.
    const char* checkBox = nullptr;
    const char* checkBoxTip = nullptr;

    /// Whether the wait for the first token is spent reading new tokens, so that tokens ÷ wait is a prefill speed.
    constexpr bool hasPrefillRate() const { return !startsCold && !scores && (!repeatsPrompt || addedTokens > 0); }
    /// An unseen prompt on a warm server. The other modes are read against this one.
    constexpr bool isBaseline() const { return timesNewPrompt() && !climbs; }
    /// Its figures are those of an unseen prompt on a warm server, however they were taken.
    constexpr bool timesNewPrompt() const { return !startsCold && !repeatsPrompt && !plays && !scores; }
};

/// In the order of `Mode`, which is also the order in which a tier's cells are measured and shown.
inline constexpr std::array modeTable{
    ModeInfo{
        .id = "uncached",
        .name = "new prompt",
        .plural = "new prompts",
        .title = "Uncached: warm weights, unseen prompts",
        .definition =
            "The weights are warm and the prompt was never seen: all of it is derived from a fresh 64-bit salt.",
        .hint = "New prompts: the model stays loaded, and has never seen the prompt.",
        .checkBox = "Also Warm",
        .checkBoxTip = "Measure new prompts on a warm server too, one trial at a time.",
    },
    ModeInfo{
        .id = "one-pass",
        .name = "one pass",
        .plural = "one pass",
        .climbs = true,
        .title = "One pass: one prompt that grows through all tiers",
        .definition = "One unseen prompt grows in steps, each on top of the cached ones before it. TTFT is the sum of "
                      "the steps' prefill times and the overhead of one request. Decode is timed on brief replies.",
        .hint = "One pass: a single prompt grows through all tiers, and each trial is one such climb.",
        .checkBox = "One Pass",
        .checkBoxTip = "Get the whole curve from one growing prompt, in little more time than its longest prefill.",
    },
    ModeInfo{
        .id = "cached",
        .name = "repeated prompt",
        .plural = "repeated prompts",
        .repeatsPrompt = true,
        .title = "Cached: the same prompt again",
        .definition =
            "An exact replay of the trial before, to show what the prefix cache saves. It has no prefill rate.",
        .hint = "Repeated prompts: the model stays loaded, and has just seen the same prompt.",
        .checkBox = "Repeated Prompts",
        .checkBoxTip = "Send each prompt a second time, to see what the prefix cache saves.",
    },
    ModeInfo{
        .id = "follow-up",
        .name = "follow-up",
        .plural = "follow-ups",
        .repeatsPrompt = true,
        .addedTokens = 512,
        .title = "Follow-up: 512 new tokens after a cached context",
        .definition = "The tier is cached, and 512 new tokens follow.",
        .hint = "Follow-ups: 512 new tokens follow a prompt that is cached.",
        .checkBox = "Follow-ups",
        .checkBoxTip = "Add 512 new tokens to a cached prompt, like the next turn of a chat.",
    },
    ModeInfo{
        .id = "cold-start",
        .name = "cold start",
        .plural = "cold starts",
        .startsCold = true,
        .title = "Cold start: from launch to the first token",
        .definition =
            "The server was just launched or the model just loaded, and TTFT counts from then. It has no prefill rate.",
        .hint = "Cold starts: every trial starts the model anew, and times launch to first token.",
    },
    ModeInfo{
        .id = "agent",
        .name = "agent",
        .plural = "agents",
        .plays = true,
        .title = "Agent: a conversation, turn by turn",
        .definition =
            "Each turn repeats most of the prompt before it, and waits for its own reply. TTFT and decode are "
            "medians over the turns. The conversation's time is the sum of its turns, without the pauses.",
        .hint = "Agent: each trial plays a whole conversation, which starts at the tier and grows.",
    },
    ModeInfo{
        .id = "cache-audit",
        .name = "cache audit",
        .plural = "cache audit",
        .plays = true,
        .title = "Cache audit: what the cache survives",
        .definition = "One prompt is added to, edited, left idle and interrupted, and each time the tokens that came "
                      "from the cache are held against those that could have.",
        .hint = "Cache audit: seven things that agents do to a prompt, and whether the cache survives each.",
    },
    ModeInfo{
        .id = "quality",
        .name = "quality",
        .plural = "quality",
        .scores = true,
        .title = "Quality: closeness to a reference row",
        .definition = "Each row and its reference predict the next token at the same positions of the same text. "
                      "Top-1 agreement is how often they pick the same one, and KL divergence how far their "
                      "probabilities lie apart. Both measure closeness to the reference, not skill at tasks.",
        .hint = "Quality: how closely each row predicts the same tokens as its reference.",
        .checkBox = "Quality",
        .checkBoxTip = "Hold each quant against the widest of its model, by how often they pick the same token.",
    },
};

constexpr const ModeInfo& modeInfo(Mode mode)
{
    return modeTable[static_cast<size_t>(mode)];
}

inline QString modeName(Mode mode)
{
    return modeInfo(mode).name;
}

inline QString modePlural(Mode mode)
{
    return modeInfo(mode).plural;
}

/// The mode that views open on, and that the others are read against.
inline constexpr Mode baselineMode = Mode::Uncached;
static_assert(modeInfo(baselineMode).isBaseline());

constexpr bool startsCold(Mode mode)
{
    return modeInfo(mode).startsCold;
}

constexpr bool climbs(Mode mode)
{
    return modeInfo(mode).climbs;
}

constexpr bool plays(Mode mode)
{
    return modeInfo(mode).plays;
}

constexpr bool scores(Mode mode)
{
    return modeInfo(mode).scores;
}

/// What one trial of the mode is called.
inline QString trialNoun(Mode mode)
{
    return climbs(mode) ? "pass" : plays(mode) ? "play" : scores(mode) ? "passage" : "trial";
}

/// What a cell's concurrency counts.
inline QString streamNoun(Mode mode)
{
    return plays(mode) ? "agent" : "stream";
}

inline constexpr auto allModes = [] {
    std::array<Mode, modeTable.size()> modes{};
    for (size_t index = 0; index < modes.size(); ++index)
        modes[index] = static_cast<Mode>(index);
    return modes;
}();

inline bool anyStartsCold(const QList<Mode>& modes)
{
    return std::any_of(modes.begin(), modes.end(), [](Mode mode) { return modeInfo(mode).startsCold; });
}

template <>
struct EnumNames<Mode> {
    static constexpr auto names = [] {
        std::array<const char*, modeTable.size()> ids{};
        for (size_t index = 0; index < ids.size(); ++index)
            ids[index] = modeTable[index].id;
        return ids;
    }();
};

/// The ids that a plan's `modes` can list.
inline QStringList gridModeNames()
{
    QStringList names = namesOf<Mode>();
    names.removeIf([](const QString& name) { return plays(*fromName<Mode>(name)); });
    return names;
}

} // namespace twinbench
