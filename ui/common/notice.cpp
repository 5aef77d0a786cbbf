#include "ui/common/notice.h"

#include "ui/common/plain_label.h"
#include "ui/common/theme.h"

#include <QAccessible>
#include <QTimer>

namespace twinbench {

void showNotice(QWidget* near, const QString& words)
{
    constexpr int shownMs = 4000;
    QWidget* window = near;
    while (window->parentWidget())
        window = window->parentWidget();
    delete window->findChild<QLabel*>("notice");
    auto* notice = new PlainLabel({}, window);
    notice->setObjectName("notice");
    notice->setText(notice->fontMetrics().elidedText(words, Qt::ElideMiddle, window->width() - 80));
    notice->setContentsMargins(16, 8, 16, 8);
    notice->setAttribute(Qt::WA_TransparentForMouseEvents);
    const Theme theme(window->palette());
    QPalette inverted = notice->palette();
    inverted.setColor(QPalette::Window, blend(theme.text, theme.background, 0.12));
    inverted.setColor(QPalette::WindowText, theme.background);
    notice->setPalette(inverted);
    notice->setAutoFillBackground(true);
    notice->adjustSize();
    notice->move((window->width() - notice->width()) / 2, window->height() - notice->height() - 24);
    notice->show();
    QAccessibleEvent spoken(notice, QAccessible::Alert);
    QAccessible::updateAccessibility(&spoken);
    QTimer::singleShot(shownMs, notice, &QObject::deleteLater);
}

} // namespace twinbench
