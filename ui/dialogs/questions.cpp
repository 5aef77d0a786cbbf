#include "ui/dialogs/questions.h"

#include "ui/common/appearance.h"
#include "ui/dialogs/form_dialog.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFontDatabase>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>

namespace twinbench {
namespace {

QPlainTextEdit* linesField(const QString& lines)
{
    auto* field = new QPlainTextEdit;
    field->setPlainText(lines);
    field->setTabChangesFocus(true);
    return field;
}

void askWithCancelAsDefault(FormDialog* dialog, std::function<void()> done)
{
    dialog->acceptButton()->setAutoDefault(false);
    auto* cancel = static_cast<QPushButton*>(dialog->buttons()->buttons().last());
    cancel->setDefault(true);
    cancel->setFocus();
    QObject::connect(dialog, &QDialog::accepted, dialog, std::move(done));
    dialog->ask([] { return Result<>(); });
}

} // namespace

void askForLine(QWidget* parent, const QString& title, const QString& introduction, const QString& label,
                const QString& value, std::function<void(const QString&)> done)
{
    auto* dialog = new FormDialog(parent, title, title.section(' ', 0, 0), introduction);
    QLineEdit* line = dialog->addLine(label, value);
    line->setMaxLength(500);
    line->selectAll();
    dialog->ask([=]() -> Result<> {
        if (line->text().trimmed().isEmpty())
            return Error{"Give a " + label.toLower() + '.'};
        done(line->text().trimmed());
        return {};
    });
}

void askForNotes(QWidget* parent, const QString& notes, std::function<void(const QString&)> done)
{
    auto* dialog = new FormDialog(parent, "Notes", "Save",
                                  "Notes are saved with the session. The sidebar's search looks in them too.");
    QPlainTextEdit* field = linesField(notes);
    dialog->addWide("Notes", field);
    dialog->ask([=]() -> Result<> {
        if (field->toPlainText().size() > 20'000)
            return Error{"Notes hold at most 20,000 characters.", "Shorten them."};
        done(field->toPlainText().trimmed());
        return {};
    });
}

void askToConfirm(QWidget* parent, const QString& title, const QString& explanation, const QString& acceptText,
                  std::function<void()> done)
{
    askWithCancelAsDefault(new FormDialog(parent, title, acceptText, explanation), std::move(done));
}

void askToLaunch(QWidget* parent, const QStringList& commands, std::function<void()> done)
{
    auto* dialog = new FormDialog(
        parent, "Run these commands?", "Run Commands",
        "This plan came from a file, and it starts the programs below as you. Run them only if you trust it. "
        "Twinbench fills in {port}, and will not ask again about these commands.");
    QPlainTextEdit* field = linesField(commands.join("\n\n"));
    field->setReadOnly(true);
    field->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    field->setMinimumWidth(640);
    dialog->addWide("Commands", field);
    askWithCancelAsDefault(dialog, std::move(done));
}

void askForServer(QWidget* parent, const QString& url,
                  std::function<void(const QString&, const QString&, QObject*, ServerAnswer)> connect)
{
    auto* dialog = new FormDialog(
        parent, "Add Server", "Connect",
        "Twinbench remembers the address. It forgets the key when you quit, and never writes it to a file.");
    QLineEdit* address = dialog->addLine("URL", url, "localhost:8080");
    QLineEdit* key = dialog->addLine("API key", {}, "Only if the server needs one");
    key->setEchoMode(QLineEdit::Password);
    if (!url.isEmpty())
        key->setFocus();
    dialog->askSlowly([=] {
        connect(address->text().trimmed(), key->text().trimmed(), dialog,
                [dialog](const Result<>& outcome) { dialog->conclude(outcome); });
    });
}

void askForPreferences(QWidget* parent, const Preferences& now, std::function<Result<>(const Preferences&)> submit)
{
    auto* dialog = new FormDialog(parent, "Settings", "OK");
    QLineEdit* machine = dialog->addLine("Machine name", now.machineName, "This computer's host name");
    dialog->addNote("New sessions and their figures call this machine by that name.");
    QLineEdit* ports = dialog->addLine("Server ports", now.ports, "The usual ports");
    dialog->addNote("Where to look for running servers, such as 8080, 11434. Type “none” to look nowhere.");
    QPlainTextEdit* folders = linesField(now.modelFolders.join('\n'));
    folders->setPlaceholderText("One folder on each line");
    folders->setMaximumHeight(90);
    dialog->addRow("Model folders", folders);
    dialog->addNote("Twinbench looks for models in these folders, as well as in the usual ones.");
    auto* appearance = new QComboBox(dialog);
    appearance->addItems({"System", "Light", "Dark"});
    appearance->setCurrentIndex(std::max(0, appearance->findText(now.appearance, Qt::MatchFixedString)));
    if (hasAppearanceChoice())
        dialog->addRow("Appearance", appearance);
    else
        appearance->hide();
    QPushButton* add = dialog->buttons()->addButton("Add Folder…", QDialogButtonBox::ResetRole);
    QObject::connect(add, &QPushButton::clicked, dialog, [dialog, folders] {
        if (const QString folder = QFileDialog::getExistingDirectory(dialog, "Add Model Folder"); !folder.isEmpty())
            folders->appendPlainText(folder);
    });
    dialog->ask([=] {
        return submit({machine->text().trimmed(), ports->text().trimmed(),
                       folders->toPlainText().split('\n', Qt::SkipEmptyParts), appearance->currentText().toLower()});
    });
}

} // namespace twinbench
