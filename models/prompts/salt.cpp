#include "models/prompts/salt.h"

#include "models/common/random.h"

namespace twinbench {

quint64 saltOf(quint64 seed, const TrialSlot& slot, int stream)
{
    quint64 salt = hashed(seed, (slot.cell.row + '/' + nameOf(slot.cell.mode) + '/' + nameOf(slot.role)).toUtf8());
    for (const int part : {slot.cell.context, slot.cell.concurrency, slot.trial, slot.attempt, stream})
        salt = hashed(salt, static_cast<quint64>(part));
    // The salts of a first launch are those that released twins draw.
    return slot.launch == 1 ? salt : hashed(salt, static_cast<quint64>(slot.launch));
}

} // namespace twinbench
