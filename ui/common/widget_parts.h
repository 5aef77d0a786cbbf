#pragma once

#include "ui/common/plain_label.h"

class QComboBox;

namespace twinbench {

/// The system's colour for placeholders can be too faint to read: on macOS it is a quarter of the text's. This gives
/// the widget that of secondary text instead. Call it again when the palette changes.
void makePlaceholderReadable(QWidget& widget);

/// Secondary text that wraps, such as what to do on an empty page.
PlainLabel* hintLabel(const QString& words = {});

/// A label that wraps, and whose text can be selected and copied.
PlainLabel* paragraph(const QString& name, const QString& words = {});

/// The same for secondary text.
PlainLabel* quietParagraph(const QString& name, const QString& words = {});

/// An empty text hides the label.
void setTextOrHide(QLabel* label, const QString& words);

/// A combo box that long names cannot stretch.
QComboBox* choiceBox(const QString& name, int letters);

/// Leaves an unchanged list alone, so that it stays open while results arrive. Keeps the chosen text if it is still
/// there.
void offerChoices(QComboBox* box, const QStringList& choices);

/// Lists the titles and shows the one at `current`, without a signal. The box is as wide as its longest title.
void showChoices(QComboBox* box, const QStringList& titles, qsizetype current);

} // namespace twinbench
