#include "ui/logs/log_chooser.h"

#include <QFileDialog>

namespace twinbench {

void chooseLogFiles(QWidget* parent, const QString& title, std::function<void(const QStringList&)> chosen)
{
    // No filter: a rotated log may end in anything.
    auto* dialog = new QFileDialog(parent, title);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(dialog, &QFileDialog::filesSelected, parent, std::move(chosen));
    dialog->open();
}

} // namespace twinbench
