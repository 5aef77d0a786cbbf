#include "ui/dialogs/play_fields.h"

#include "models/common/text.h"
#include "models/conversation/built_in.h"
#include "models/editor/typed_fields.h"
#include "ui/dialogs/form_dialog.h"

#include <QLineEdit>
#include <QSpinBox>

namespace twinbench {

PlayFields::PlayFields(FormDialog& dialog, const Plan& plan)
{
    const auto typed = [](std::optional<double> number, const char* unit = "") {
        return number ? QString::number(*number) + unit : QString();
    };
    const PlayOptions& play = plan.play;
    if (plan.workload() == WorkloadKind::CacheAudit)
        m_think = dialog.addLine("Pause", typed(play.think), "Multiplies the idle time of 10 s. Empty: 1");
    if (plan.workload() != WorkloadKind::Agent)
        return;
    m_turns = dialog.addNumber("Turns", play.turns.value_or(0), 0, limits::maxTurns, {},
                               text("%1, or the whole trace", usualTurnCount));
    m_think = dialog.addLine("Pauses", typed(play.think), "A multiplier. Empty: 0 for one agent, 1 for several");
    m_maxWait = dialog.addLine("Acceptable wait", typed(play.limits.maxWaitS, " s"), "In seconds. Empty: no limit");
    m_minDecode =
        dialog.addLine("Acceptable decode", typed(play.limits.minDecodeTps, " tok/s"), "In tok/s. Empty: no limit");
    dialog.addNote("The machine carries a number of agents if 95% of their turns keep to these two.");
}

Result<PlayOptions> PlayFields::options() const
{
    PlayOptions play;
    if (m_turns && m_turns->value() > 0)
        play.turns = m_turns->value();
    for (const auto& [field, unit, most, number] : {std::tuple(m_think, "×", 1e3, &play.think),
                                                    {m_maxWait, "s", 1e6, &play.limits.maxWaitS},
                                                    {m_minDecode, "tok/s", 1e6, &play.limits.minDecodeTps}}) {
        const auto parsed = parseAmount(field ? field->text() : QString(), unit, most);
        if (!parsed)
            return errorIn(field, parsed.error());
        *number = *parsed;
    }
    // Elsewhere 0 means none, but no pauses are not the usual ones.
    if (m_think && !m_think->text().trimmed().isEmpty())
        play.think = play.think.value_or(0);
    return play;
}

} // namespace twinbench
