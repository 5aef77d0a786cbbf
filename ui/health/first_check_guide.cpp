#include "ui/health/first_check_guide.h"

#include "ui/common/layouts.h"
#include "ui/common/widget_parts.h"

namespace twinbench {
namespace {

QBoxLayout* guidePart(const QString& title, const QString& words)
{
    QLabel* heading = titleLabel(1.05);
    heading->setText(title);
    return down({heading, hintLabel(words)}, 4);
}

} // namespace

QWidget* firstCheckGuide()
{
    QWidget* parts = panelOf(down(
        {guidePart("What a check measures",
                   "How fast the processors multiply matrices, and how fast memory delivers data. Prefill depends "
                   "mostly on the first, and decode on the second. None of your servers is involved."),
         guidePart("What it can find",
                   "A clock that is stuck at a low speed, work that has fallen back to the CPU, or another program "
                   "that takes a share. A Sustained Check also shows whether the machine slows down as it heats up."),
         guidePart("What it is judged against",
                   "A first check has no past to be compared with. If you have another machine of the same kind, "
                   "choose it under Twin. Later checks are also compared with this machine's own."),
         BoxItem::space()},
        20));
    parts->setMaximumWidth(48 * parts->fontMetrics().height());
    QWidget* guide = panelOf(across({{parts, 100}, BoxItem::space()}, 0, {16, 16, 16, 8}));
    guide->setAccessibleName("About checks");
    return guide;
}

} // namespace twinbench
