#include "ui/dialogs/form_dialog.h"

#include "ui/common/layouts.h"
#include "ui/common/plain_label.h"
#include "ui/common/theme.h"
#include "ui/common/widget_parts.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

namespace twinbench {

FormDialog::FormDialog(QWidget* parent, const QString& title, const QString& acceptText, const QString& introduction)
    : QDialog(parent->window()), m_form(new QFormLayout), m_problem(new PlainLabel), m_buttons(new QDialogButtonBox),
      m_accept(m_buttons->addButton(acceptText, QDialogButtonBox::AcceptRole))
{
    setWindowTitle(title);
    setAttribute(Qt::WA_DeleteOnClose);
    setMinimumWidth(520);
    auto* lead = new PlainLabel(introduction);
    lead->setWordWrap(true);
    m_form->setFieldGrowthPolicy(QFormLayout::ExpandingFieldsGrow);
    m_form->setLabelAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_form->setSpacing(8);
    QPalette alarmed;
    alarmed.setColor(QPalette::WindowText, Theme(palette()).bad);
    m_problem->setPalette(alarmed);
    m_problem->setWordWrap(true);
    m_buttons->addButton("Cancel", QDialogButtonBox::RejectRole);
    setLayout(down({headingOf(*this), lead, {m_form, 1}, m_problem, m_buttons}, 12, {20, 18, 20, 16}));
    m_accept->setDefault(true);
    lead->setVisible(!introduction.isEmpty());
    m_problem->hide();
    connect(m_buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

void FormDialog::addRow(const QString& label, QWidget* field)
{
    field->setAccessibleName(label);
    m_form->addRow(label + ':', field);
    if (m_form->rowCount() == 1)
        field->setFocus();
}

void FormDialog::addWide(const QString& accessibleName, QWidget* field)
{
    field->setAccessibleName(accessibleName);
    m_form->addRow(field);
    if (m_form->rowCount() == 1)
        field->setFocus();
}

QLineEdit* FormDialog::addLine(const QString& label, const QString& value, const QString& placeholder)
{
    auto* line = new QLineEdit(value);
    line->setPlaceholderText(placeholder);
    addRow(label, line);
    return line;
}

QSpinBox* FormDialog::addNumber(const QString& label, int value, int low, int high, const QString& suffix,
                                const QString& noneText)
{
    auto* number = new QSpinBox;
    number->setRange(low, high);
    number->setValue(value);
    number->setSuffix(suffix);
    number->setSpecialValueText(noneText);
    number->setMinimumWidth(130);
    addRow(label, number);
    return number;
}

void FormDialog::hideRow(QWidget* field)
{
    m_form->setRowVisible(field, false);
}

QLabel* FormDialog::addNote(const QString& words)
{
    QLabel* note = quietParagraph("note", words);
    QSizePolicy policy = note->sizePolicy();
    policy.setHorizontalPolicy(QSizePolicy::Expanding);
    note->setSizePolicy(policy);
    // The form reckons the height of wrapped text from its least width.
    note->setMinimumWidth(28 * fontMetrics().height());
    m_form->addRow(QString(), note);
    return note;
}

void FormDialog::ask(std::function<Result<>()> submit)
{
    askSlowly([this, submit] { conclude(submit()); });
}

void FormDialog::askSlowly(std::function<void()> submit)
{
    connect(m_buttons, &QDialogButtonBox::accepted, this, [this, submit] {
        m_accept->setEnabled(false);
        submit();
    });
    fitContent();
    open();
}

void FormDialog::fitContent()
{
    // Left to Qt, our least width would replace the one that the fields need, and no dialog would get more than two
    // thirds of the screen.
    ensurePolished();
    setMinimumWidth(std::max(minimumWidth(), layout()->totalMinimumSize().width()));
    const QSize wanted = testAttribute(Qt::WA_Resized) ? size() : QSize(sizeHint().width(), 0);
    const int wide = std::max(wanted.width(), minimumWidth());
    const int needed = layout()->hasHeightForWidth() ? layout()->totalHeightForWidth(wide) : sizeHint().height();
    resize(wide, wanted.height() > 0 ? std::max(wanted.height(), layout()->minimumHeightForWidth(wide)) : needed);
}

void FormDialog::conclude(const Result<>& outcome)
{
    if (outcome)
        return accept();
    m_accept->setEnabled(true);
    m_problem->setText(outcome.error().message());
    m_problem->show();
    resize(width(), std::max(height(), layout()->totalHeightForWidth(width())));
}

QString FormDialog::problem() const
{
    return m_problem->text();
}

Error errorIn(const QWidget* field, const Error& error)
{
    return {field->accessibleName() + ": " + error.cause, error.remedy};
}

} // namespace twinbench
