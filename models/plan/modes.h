#pragma once

#include "models/common/names.h"

#include <array>

namespace twinbench {

/// The state that the server is in when a cell's request arrives. Code asks `modeInfo` what a mode means.
enum class Mode { Uncached, Cached, FollowUp, ColdStart };

/// One row of the table of modes.
struct ModeInfo {
    /// Its name in plans, sessions and CSV.
    const char* id;
    /// The prompt begins with one that the server has just seen, and so should come from its prefix cache.
    bool repeatsPrompt = false;
    /// New tokens that follow the repeated prompt.
    int addedTokens = 0;
    /// The server is started anew for each trial, and the clock runs from that start.
    bool startsCold = false;

    /// Whether the wait for the first token is spent reading new tokens, so that tokens ÷ wait is a prefill speed.
    constexpr bool hasPrefillRate() const { return !startsCold && (!repeatsPrompt || addedTokens > 0); }
    /// An unseen prompt on a warm server. The other modes are read against this one.
    constexpr bool isBaseline() const { return !startsCold && !repeatsPrompt; }
};

/// In the order of `Mode`, which is also the order in which a tier's cells are measured and shown.
inline constexpr std::array modeTable{
    ModeInfo{.id = "uncached"},
    ModeInfo{.id = "cached", .repeatsPrompt = true},
    ModeInfo{.id = "follow-up", .repeatsPrompt = true, .addedTokens = 512},
    ModeInfo{.id = "cold-start", .startsCold = true},
};

constexpr const ModeInfo& modeInfo(Mode mode)
{
    return modeTable[static_cast<size_t>(mode)];
}

inline constexpr auto allModes = [] {
    std::array<Mode, modeTable.size()> modes{};
    for (size_t index = 0; index < modes.size(); ++index)
        modes[index] = static_cast<Mode>(index);
    return modes;
}();

template <>
struct EnumNames<Mode> {
    static constexpr auto names = [] {
        std::array<const char*, modeTable.size()> ids{};
        for (size_t index = 0; index < ids.size(); ++index)
            ids[index] = modeTable[index].id;
        return ids;
    }();
};

} // namespace twinbench
