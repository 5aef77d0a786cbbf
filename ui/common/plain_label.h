#pragma once

#include <QLabel>

namespace twinbench {

/// A label that never reads its text as markup. Names from files and servers go into these.
class PlainLabel : public QLabel {
    Q_OBJECT

public:
    explicit PlainLabel(const QString& text = {}, QWidget* parent = nullptr);
};

} // namespace twinbench
