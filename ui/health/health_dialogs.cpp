#include "ui/health/health_dialogs.h"

#include "models/health/probe_files.h"
#include "ui/dialogs/form_dialog.h"

#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>

namespace twinbench {

void askWhetherToGoOn(QWidget* parent, const QString& why, QObject* sweep, const std::function<void(GoOn)>& answer)
{
    auto* dialog = new FormDialog(parent, "Go on measuring on this machine?", "Go On", why);
    // Stop is the default button: a stopped sweep can be resumed, so an accidental Return loses nothing.
    auto* stop = static_cast<QPushButton*>(dialog->buttons()->buttons().last());
    stop->setText("Stop the Sweep");
    dialog->acceptButton()->setAutoDefault(false);
    stop->setDefault(true);
    stop->setFocus();
    constexpr int checkAgain = QDialog::Accepted + 1;
    QPushButton* again = dialog->buttons()->addButton("Check Again", QDialogButtonBox::ActionRole);
    again->setAutoDefault(false);
    QObject::connect(again, &QPushButton::clicked, dialog, [dialog] { dialog->done(checkAgain); });
    QObject::connect(dialog, &QDialog::finished, sweep, [answer](int result) {
        answer(result == checkAgain ? GoOn::CheckAgain : result == QDialog::Accepted ? GoOn::Yes : GoOn::No);
    });
    QObject::connect(sweep, &QObject::destroyed, dialog, &QObject::deleteLater);
    dialog->ask([] { return Result<>(); });
}

FormDialog* askForPowermetrics(QWidget* parent, std::function<void(const QString&)> submit)
{
    auto* dialog =
        new FormDialog(parent, "Confirm with powermetrics", "Add to the Check",
                       "Twinbench loads the GPU for a minute, starting in about five seconds. Meanwhile run this "
                       "command in Terminal, and paste all that it prints. It needs root, so Twinbench "
                       "cannot run it for you. Your text is read when the minute is over.");
    const QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    auto* command = new QLineEdit(powermetricsCommand);
    command->setReadOnly(true);
    command->setFont(fixed);
    command->setMinimumWidth(command->fontMetrics().horizontalAdvance(command->text()) + 24);
    auto* output = new QPlainTextEdit;
    output->setFont(fixed);
    output->setPlaceholderText("*** Sampled system activity…");
    dialog->addWide("Command", command);
    dialog->addWide("Output", output);
    dialog->askSlowly([output, submit = std::move(submit)] { submit(output->toPlainText()); });
    return dialog;
}

} // namespace twinbench
