#pragma once

#include "models/library/renaming.h"

#include <functional>

class QWidget;

namespace twinbench {

struct RenameRequest {
    QList<SessionName> names;
    /// The session cannot be changed, so the names are to go into a copy.
    bool needsCopy = false;
    /// The model whose field gets the focus, by its recorded name.
    QString firstModel;
};

/// Shows a field for each name. The dialog stays open if `submit` refuses what was typed.
void askForNames(QWidget* parent, const RenameRequest& request,
                 const std::function<Result<>(const QList<SessionName>&)>& submit);

} // namespace twinbench
