// Seeds: tests/fixtures/format-1

#include "models/compare/contract.h"
#include "models/plan/plan_json.h"

using namespace twinbench;

/// A plan is refused with a cause, or it can be saved and opened again. The same holds for a contract.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size)
{
    const QByteArray bytes(reinterpret_cast<const char*>(data), static_cast<qsizetype>(size));
    if (const auto contract = parseContract(bytes); contract && !parseContract(serializeContract(*contract)))
        qFatal("A saved contract does not open.");
    const auto plan = parsePlan(bytes, "/plans");
    if (!plan) {
        if (plan.error().cause.isEmpty())
            qFatal("A plan is refused without a cause.");
        return 0;
    }
    const QByteArray saved = serializePlan(*plan);
    const auto opened = parsePlan(saved, "/plans");
    if (!opened || serializePlan(*opened) != saved)
        qFatal("A saved plan does not open as it was.");
    return 0;
}
