#include "app/runner/reply_names.h"

#include <algorithm>

namespace twinbench {
namespace {

bool nameOneModel(const QString& a, const QString& b)
{
    return isSpellingOf(a, b) || isSpellingOf(b, a);
}

} // namespace

Task<bool> ReplyNames::isAnotherModel(Dialect& dialect, QString name)
{
    if (name.isEmpty())
        co_return false;
    if (!m_isAnother.contains(name)) {
        const bool isAnother = co_await lookUp(dialect, name);
        m_isAnother[name] = isAnother;
    }
    co_return m_isAnother.value(name);
}

Task<bool> ReplyNames::lookUp(Dialect& dialect, QString name)
{
    const QString id = dialect.model.info.id;
    if (name == id)
        co_return false;
    QStringList own = co_await dialect.aliases();
    own << id << m_isAnother.keys(false);
    const auto isMeant = [&](const QString& known) { return nameOneModel(name, known); };
    if (std::any_of(own.cbegin(), own.cend(), isMeant))
        co_return false;
    if (!m_isAnother.isEmpty())
        co_return true;
    const QList<ModelInfo> listed = co_await dialect.models();
    // A server with one model lists it under whatever name it likes.
    co_return listed.size() > 1 &&
        std::any_of(listed.begin(), listed.end(), [&](const ModelInfo& model) { return isMeant(model.id); });
}

} // namespace twinbench
