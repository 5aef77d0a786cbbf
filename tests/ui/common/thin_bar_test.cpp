#include "tests/support/test_main.h"
#include "ui/common/theme.h"
#include "ui/common/thin_bar.h"

#include <QStyle>
#include <QStyleFactory>
#include <QTest>

namespace twinbench::test {

class ThinBarTest : public QObject {
    Q_OBJECT

private slots:
    void itShowsItsShareAlikeInEveryStyle()
    {
        QList<QImage> pictures;
        for (const char* name : {"Fusion", "Windows"}) {
            const std::unique_ptr<QStyle> style(QStyleFactory::create(name));
            ThinBar bar(200);
            bar.setStyle(style.get());
            bar.setPalette(lightPalette());
            bar.setRange(10, 50);
            bar.setValue(20);
            pictures << bar.grab().toImage().scaled(bar.size());
        }
        const QColor accent = Theme(lightPalette()).accent;
        QCOMPARE(pictures[0].pixelColor(45, 3), accent);
        QVERIFY(pictures[0].pixelColor(55, 3) != accent);
        QCOMPARE(pictures[1], pictures[0]);
    }
};

TWINBENCH_SUITE(ThinBarTest)

} // namespace twinbench::test

#include "thin_bar_test.moc"
