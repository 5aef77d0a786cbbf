#include "ui/window/rename_dialog.h"

#include "models/common/text.h"
#include "ui/common/layouts.h"
#include "ui/common/plain_label.h"
#include "ui/common/theme.h"
#include "ui/dialogs/form_dialog.h"

#include <QGridLayout>
#include <QLineEdit>
#include <QScrollArea>

#include <algorithm>

namespace twinbench {
namespace {

QLabel* headingForNames(const QList<SessionName>& names, LabelSubject subject, bool isFirst)
{
    const auto count =
        std::count_if(names.begin(), names.end(), [&](const SessionName& name) { return name.subject == subject; });
    QLabel* heading = quietLabel(capitalized(nameOf(subject)) + (count > 1 ? "s" : ""));
    heading->setFont(scaledFont(heading->font(), 1, QFont::DemiBold));
    heading->setContentsMargins(0, isFirst ? 0 : 8, 0, 0);
    return heading;
}

/// A long list scrolls, so that the buttons stay on a small screen.
QScrollArea* scrollingNames(QLayout* fields)
{
    constexpr int tallest = 400;
    auto* list = new QWidget;
    list->setLayout(fields);
    auto* area = new QScrollArea;
    area->setWidget(list);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setMinimumHeight(std::min(tallest, list->sizeHint().height()));
    return area;
}

} // namespace

void askForNames(QWidget* parent, const RenameRequest& request,
                 const std::function<Result<>(const QList<SessionName>&)>& submit)
{
    constexpr int widestLabel = 220;
    QString introduction = "A new name holds in this session's grid, figures, reports and tables. Empty a field to get "
                           "the recorded name back.";
    if (request.needsCopy)
        introduction += " This session cannot be changed, so the names go into a copy.";
    auto* dialog = new FormDialog(parent, "Rename Models, Servers and Machines",
                                  request.needsCopy ? "Save a Copy to the Library" : "Rename", introduction);
    auto* grid = new QGridLayout;
    grid->setContentsMargins(0, 0, 2, 2);
    grid->setHorizontalSpacing(14);
    grid->setVerticalSpacing(6);
    grid->setColumnStretch(1, 1);
    QList<QLineEdit*> fields;
    qsizetype focused = 0;
    int line = 0;
    for (const SessionName& name : request.names) {
        if (fields.isEmpty() || request.names[fields.size() - 1].subject != name.subject)
            grid->addWidget(headingForNames(request.names, name.subject, fields.isEmpty()), line++, 0, 1, 2);
        if (name.subject == LabelSubject::Model && name.recorded == request.firstModel)
            focused = fields.size();
        auto* label = new PlainLabel(dialog->fontMetrics().elidedText(
            name.recorded.isEmpty() ? recordedNameText(name) : oneLine(name.recorded), Qt::ElideMiddle, widestLabel));
        label->setToolTip(plainTip(name.recorded));
        fields << new QLineEdit(name.shown());
        fields.last()->setPlaceholderText(oneLine(name.recorded));
        fields.last()->setAccessibleName(capitalized(nameOf(name.subject)) + ' ' + recordedNameText(name));
        grid->addWidget(label, line, 0);
        grid->addWidget(fields.last(), line++, 1);
    }
    grid->setRowStretch(line, 1);
    QScrollArea* area = scrollingNames(grid);
    dialog->addWide("Names", area);
    dialog->ask([names = request.names, fields, submit]() mutable {
        for (qsizetype index = 0; index < names.size(); ++index)
            names[index].given = fields[index]->text();
        return submit(names);
    });
    if (QLineEdit* field = fields.value(focused)) {
        field->setFocus();
        field->selectAll();
        area->ensureWidgetVisible(field);
    }
}

} // namespace twinbench
