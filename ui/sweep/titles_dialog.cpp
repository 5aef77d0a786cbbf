#include "ui/sweep/titles_dialog.h"

#include "ui/dialogs/form_dialog.h"
#include "ui/export/heading_fields.h"

namespace twinbench {

void askForTitles(QWidget* parent, const Figure& figure, const PictureHeadings& automatic,
                  std::function<void(const Figure&)> done)
{
    auto* dialog =
        new FormDialog(parent, "Title and Credit", "Keep",
                       "They are kept with the session, for this figure of these rows. An empty line is left out.");
    auto* fields = new HeadingFields(dialog, figure);
    fields->setAutomatic(automatic);
    for (const auto& [label, field] : fields->labelled())
        dialog->addRow(label, field);
    dialog->setMinimumWidth(560);
    dialog->ask([=]() -> Result<> {
        done(fields->applyTo(figure));
        return {};
    });
}

} // namespace twinbench
