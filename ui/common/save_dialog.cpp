#include "ui/common/save_dialog.h"

#include "models/common/text.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QRegularExpression>

namespace twinbench {

QString askSavePath(QWidget* parent, const QString& title, const QString& fileName)
{
    static const QRegularExpression unsafe(R"([/\\:\x00-\x1f]+)");
    static QString lastFolder = QDir::homePath();
    const QString suffix = fileName.section('.', -1);
    const QString stem = fileName.section('.', 0, -2).replace(unsafe, "-").left(80).trimmed();
    QFileDialog dialog(parent, title, lastFolder, text("%1 files (*.%2)", suffix.toUpper(), suffix));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(suffix);
    dialog.selectFile((stem.isEmpty() ? "Twinbench" : stem) + '.' + suffix);
    if (dialog.exec() != QDialog::Accepted)
        return {};
    const QString path = dialog.selectedFiles().value(0);
    lastFolder = QFileInfo(path).absolutePath();
    return path;
}

void showProblem(QWidget* parent, const QString& cause, const QString& remedy)
{
    // QMessageBox cannot be told to show its informative text as plain text, and a file's name may look like markup. So
    // the remedy goes into the main text too.
    auto* box = new QMessageBox(QMessageBox::Warning, "Twinbench", {}, QMessageBox::Ok, parent);
    box->setTextFormat(Qt::PlainText);
    box->setText(remedy.isEmpty() ? cause : cause + "\n\n" + remedy);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
}

} // namespace twinbench
