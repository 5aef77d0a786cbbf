#pragma once

#include "models/records/passage_record.h"

namespace twinbench {

/// The text that a built-in passage begins with, for the reference to continue.
struct Start {
    TextKind kind = TextKind::Prose;
    /// All the other starts, and then its own. The others only fill the context, and are cut from the front to fit.
    QByteArray text;
    /// Its own start alone.
    QByteArray own;
};

constexpr int builtInStartCount = 15;

/// Passages count from 1, and take the kinds in turn. Once all starts are used, they come round again.
Start builtInStart(int passage);

/// "tool calls", "your own text".
QString textKindName(TextKind kind);

} // namespace twinbench
