#pragma once

#include "app/servers/dialect.h"

#include <QHash>

namespace twinbench {

/// Tells whether the model that a reply names is the row's. Servers answer with an id, an alias, a path or a fixed
/// word, so a name is another model's only if the server lists it as one, or if it is a new one within a visit.
class ReplyNames {
public:
    Task<bool> isAnotherModel(Dialect& dialect, QString name);

private:
    Task<bool> lookUp(Dialect& dialect, QString name);

    QHash<QString, bool> m_isAnother;
};

} // namespace twinbench
