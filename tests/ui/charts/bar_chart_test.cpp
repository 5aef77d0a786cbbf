#include "tests/support/test_main.h"
#include "ui/charts/bar_chart.h"
#include "ui/common/theme.h"

#include <QSignalSpy>
#include <QTest>

using namespace twinbench;

class BarChartTest : public QObject {
    Q_OBJECT

    const BarSpec m_spec{"Prefill",
                         "speed",
                         {{"<b>1K</b>", 1, Interval{0.9, 1.1}, chartColour::good, "1.00× same"},
                          {"<b>1K</b>", 0.25, Interval{0.2, 300}, chartColour::bad, "0.25× unresolved"}},
                         1,
                         Interval{0.97, 1.03}};

private slots:
    void barsAreDrawnToScaleInTheirColoursAndOrder()
    {
        BarChart chart;
        chart.setPalette(lightPalette());
        chart.setSpec(m_spec);
        chart.resize(700, 300);
        chart.show();
        QVERIFY(QTest::qWaitForWindowExposed(&chart));
        QCOMPARE(chart.barRect(0).width(), 4 * chart.barRect(1).width());
        QVERIFY(chart.barRect(0).width() > 300);
        const QImage image = chart.grab().toImage();
        const Theme theme(lightPalette());
        for (const int index : {0, 1}) {
            const QPoint corner = chart.barRect(index).topRight().toPoint();
            QCOMPARE(image.pixelColor(corner + QPoint(-30, 3)),
                     blend(theme.background, theme.series(m_spec.bars[index].colour), 0.72));
        }
        QCOMPARE(image.pixelColor(chart.barRect(1).topRight().toPoint() + QPoint(4, 3)), theme.background);

        QSignalSpy clicks(&chart, &BarChart::barClicked);
        QTest::mouseClick(&chart, Qt::LeftButton, {}, chart.barRect(1).center().toPoint());
        QCOMPARE(clicks.value(0), QVariantList{1});
    }

    void theExportHoldsEachBarWithItsInterval()
    {
        const ChartSpec chart = chartOfBars(m_spec);
        QCOMPARE(chart.x.categories.size(), 2);
        QCOMPARE(chart.series[1].points[0].x, 1.0);
        QCOMPARE(chart.series[1].points[0].interval->low, 0.2);
        QCOMPARE(chart.marks[0].at, 1.0);
    }
};

TWINBENCH_SUITE(BarChartTest)
#include "bar_chart_test.moc"
