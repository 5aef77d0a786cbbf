#pragma once

#include "models/figures/picture.h"

#include <QObject>

class QComboBox;
class QLineEdit;
class QWidget;

namespace twinbench {

/// The fields for a figure's title, subtitle, credit and footer. Each line shows the automatic words until the analyst
/// changes them, so that they can be edited and need not be retyped.
class HeadingFields : public QObject {
    Q_OBJECT

public:
    HeadingFields(QWidget* parent, const Figure& initial);

    /// Title, subtitle, credit and footer, for the caller to lay out.
    QList<std::pair<QString, QWidget*>> labelled() const;
    /// Fills the lines that have not been changed.
    void setAutomatic(const PictureHeadings& automatic);
    Figure applyTo(Figure figure) const;

signals:
    void changed();

private:
    struct Line {
        QLineEdit* field = nullptr;
        std::optional<QString> own;
        std::optional<QString> automatic;
    };

    std::array<Line, 3> m_lines;
    QComboBox* m_footer;
};

} // namespace twinbench
