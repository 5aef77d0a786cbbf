#pragma once

#include <QWidget>

class QLineEdit;

namespace twinbench {

/// Asks for a program's file. Empty if the analyst cancels.
QString askForProgram(QWidget* parent, const QString& title);

/// A line for a program's name or path, with Browse… beside it.
class ProgramField : public QWidget {
    Q_OBJECT

public:
    explicit ProgramField(const QString& accessibleName, const QString& program = {});

    QLineEdit* line() const { return m_line; }
    /// Empty while the field is disabled.
    QString program() const;

private:
    QLineEdit* m_line;
};

/// The placeholder of a field that does not apply to a server that is running already.
constexpr const char* onlyIfLaunched = "Only for a server that Twinbench launches";

} // namespace twinbench
