#pragma once

#include "models/plan/labels.h"

#include <QStringList>

#include <algorithm>

namespace twinbench {

/// A name for a model whose label other models share: the one in its file's name, or else its folder and file.
inline QString nameApartFrom(const QString& id, const QStringList& otherIds)
{
    const QString named = labelFromId(id).model;
    const auto hasSameName = [&](const QString& other) { return other != id && labelFromId(other).model == named; };
    return std::any_of(otherIds.begin(), otherIds.end(), hasSameName) ? id.section('/', -2) : named;
}

} // namespace twinbench
