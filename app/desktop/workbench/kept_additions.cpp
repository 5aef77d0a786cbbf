#include "app/desktop/workbench/kept_additions.h"

#include "app/settings/settings.h"
#include "models/common/json.h"
#include "models/plan/plan_json.h"
#include "models/plan/secrets.h"

#include <QCryptographicHash>
#include <QFileInfo>

namespace twinbench {
namespace {

QString hashOfStoredPlan(const Plan& plan)
{
    return QCryptographicHash::hash(serializePlan(plan), QCryptographicHash::Sha256).toHex();
}

} // namespace

void KeptAdditions::keep(const QString& path, const Plan& stored, const Plan& edited)
{
    const QVariantMap before = m_settings.get(setting::additions);
    QVariantMap after = before;
    if (edited == stored || withoutSecrets(edited) == stored)
        after.remove(path);
    else
        after[path] = QStringList{hashOfStoredPlan(stored), QString::fromUtf8(serializePlan(edited))};
    if (after == before)
        return;
    after.removeIf([](QVariantMap::iterator entry) { return !QFileInfo::exists(entry.key()); });
    m_settings.set(setting::additions, after);
}

std::optional<Plan> KeptAdditions::find(const QString& path, const Plan& stored) const
{
    const QStringList kept = m_settings.get(setting::additions).value(path).toStringList();
    if (kept.size() != 2 || kept.first() != hashOfStoredPlan(stored))
        return std::nullopt;
    auto edited = planFromJson(parseJson(kept.last().toUtf8()), PlanSource::Stored);
    if (!edited)
        return std::nullopt;
    edited->folder = stored.folder;
    return *edited;
}

} // namespace twinbench
