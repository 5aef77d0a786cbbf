#include "models/figures/turn_parts.h"

#include "models/common/text.h"

namespace twinbench {

void TurnParts::add(const TurnResult& turn)
{
    (turn.lostMs ? m_neededMs : m_unprovenMs) += turn.prefillMs - turn.lostMs.value_or(0);
    m_wastedMs += turn.lostMs.value_or(0);
    m_queuedMs += turn.waitMs() - turn.prefillMs;
    m_decodeMs += turn.endMs - turn.firstTokenMs;
}

void TurnParts::splitUp(Bar& bar) const
{
    // Prefill and decode have the colours that they have in the chart of where the wait goes.
    for (const BarPart& part : {BarPart{"Behind other agents", chartColour::neutral, m_queuedMs},
                                {"Needed prefill", 0, m_neededMs},
                                {"Prefill, cache unproven", 5, m_unprovenMs},
                                {"Wasted prefill", chartColour::bad, m_wastedMs},
                                {"Decode", 1, m_decodeMs}}) {
        if (part.value <= 0)
            continue;
        bar.parts.push_back({part.name, part.colour, part.value * bar.value / totalMs()});
        bar.tip += text("\n%1: %2", part.name, durationText(bar.parts.back().value));
    }
}

} // namespace twinbench
