#pragma once

#include "models/analysis/capacity.h"

namespace twinbench {

/// "another conversation pushed it out of the cache", to follow a colon or "because".
QString causeClause(const TurnResult& turn, qint64 pauseMs);

/// "Try …": the setting of that kind of server which bears on the loss. Empty if the turn lost nothing.
QString settingToTry(const TurnResult& turn, qint64 pauseMs, const QString& dialect);

/// "Editing the end", for a label or the start of a sentence.
QString auditCaseTitle(AuditCase auditCase);

enum class AuditVerdict { Kept, Partly, Lost, Unproven };

template <>
struct EnumNames<AuditVerdict> {
    static constexpr std::array names{"kept", "partly", "lost", "unproven"};
};

AuditVerdict auditVerdictOf(const TurnResult& turn);

/// "a wait of 10 s and 15 tok/s".
QString limitsText(const TurnLimits& limits);

/// Whether the prompts held the server's own replies or recorded ones, which bears on what a cache can keep.
QString historySentence(const Plan& plan);

/// The play that stands for the cell: the accepted one with the median time, else the latest. Null if it has none.
const RoundResult* typicalPlayOf(const CellResult& cell);

} // namespace twinbench
