#include "ui/dialogs/program_field.h"

#include "ui/common/layouts.h"

#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>

namespace twinbench {

QString askForProgram(QWidget* parent, const QString& title)
{
    // A venv's programs are symbolic links, and would run outside the venv if the link were resolved.
    return QFileDialog::getOpenFileName(parent, title, QDir::homePath(), {}, nullptr, QFileDialog::DontResolveSymlinks);
}

ProgramField::ProgramField(const QString& accessibleName, const QString& program) : m_line(new QLineEdit(program))
{
    auto* browse = new QPushButton("Browse…");
    browse->setAutoDefault(false);
    m_line->setAccessibleName(accessibleName);
    setLayout(across({{m_line, 1}, browse}, 6));
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    setFocusProxy(m_line);
    connect(browse, &QPushButton::clicked, this, [this] {
        if (const QString path = askForProgram(this, "Choose Program"); !path.isEmpty())
            m_line->setText(path);
    });
}

QString ProgramField::program() const
{
    return isEnabled() ? m_line->text().trimmed() : QString();
}

} // namespace twinbench
