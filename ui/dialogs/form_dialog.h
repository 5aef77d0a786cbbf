#pragma once

#include "models/common/result.h"

#include <QDialog>

#include <functional>

class QDialogButtonBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QPushButton;
class QSpinBox;

namespace twinbench {

/// A dialog of labelled fields. If they are refused, it stays open with everything that was typed. It deletes itself
/// when it closes.
class FormDialog : public QDialog {
    Q_OBJECT

public:
    FormDialog(QWidget* parent, const QString& title, const QString& acceptText, const QString& introduction = {});

    /// The label is also the field's accessible name.
    void addRow(const QString& label, QWidget* field);
    /// Adds a field as wide as the dialog. Its name is only for screen readers.
    void addWide(const QString& accessibleName, QWidget* field);
    QLineEdit* addLine(const QString& label, const QString& value, const QString& placeholder = {});
    /// `noneText` is shown for the lowest value, if that means "none".
    QSpinBox* addNumber(const QString& label, int value, int low, int high, const QString& suffix = {},
                        const QString& noneText = {});
    /// With its label. The field keeps its value.
    void hideRow(QWidget* field);
    /// Adds quiet words under the last field.
    QLabel* addNote(const QString& words);
    QDialogButtonBox* buttons() const { return m_buttons; }
    QPushButton* acceptButton() const { return m_accept; }

    /// Opens it. The accept button calls `submit`, and closes the dialog unless that gives an error.
    void ask(std::function<Result<>()> submit);
    /// Opens it for an answer that takes a while: the accept button calls `submit`, and `conclude` must follow.
    void askSlowly(std::function<void()> submit);
    void conclude(const Result<>& outcome);
    QString problem() const;

private:
    void fitContent();

    QFormLayout* m_form;
    QLabel* m_problem;
    QDialogButtonBox* m_buttons;
    QPushButton* m_accept;
};

/// The error, with the name of the field that caused it in front.
Error errorIn(const QWidget* field, const Error& error);

} // namespace twinbench
