#include "tests/support/test_main.h"
#include "ui/charts/chart_view.h"

#include <QPointingDevice>
#include <QSignalSpy>
#include <QTest>

namespace twinbench::test {

class ChartViewTest : public QObject {
    Q_OBJECT

    std::unique_ptr<ChartView> m_chart;
    Interval m_whole;

    double widthInView() const { return m_chart->xRange().high - m_chart->xRange().low; }

    /// Returns whether the chart took it.
    bool scroll(QPoint pixels, Qt::KeyboardModifiers keys = {}, Qt::ScrollPhase phase = Qt::ScrollUpdate) const
    {
        const QPoint at = m_chart->positionOf(30, 5);
        QWheelEvent wheel(at, m_chart->canvas()->mapToGlobal(at), pixels, pixels * 2, Qt::NoButton, keys, phase, false);
        QCoreApplication::sendEvent(m_chart->canvas(), &wheel);
        return wheel.isAccepted();
    }

    void pinch(double growth) const
    {
        const QPoint at = m_chart->positionOf(30, 5);
        QNativeGestureEvent gesture(Qt::ZoomNativeGesture, QPointingDevice::primaryPointingDevice(), 2, at, at,
                                    m_chart->canvas()->mapToGlobal(at), growth, {});
        QCoreApplication::sendEvent(m_chart->canvas(), &gesture);
    }

private slots:
    void init()
    {
        m_chart = std::make_unique<ChartView>();
        m_chart->setZoomsOnlyX(true);
        ChartSpec spec;
        spec.series.push_back({.name = "line", .points = {{.x = 0, .y = 1}, {.x = 100, .y = 9}}});
        m_chart->setSpec(spec);
        m_chart->resize(600, 300);
        m_chart->show();
        QVERIFY(QTest::qWaitForWindowExposed(m_chart.get()));
        m_whole = m_chart->xRange();
    }

    void cleanup() { m_chart.reset(); }

    void scrollingLeavesAWholeChartAlone()
    {
        QVERIFY(!scroll({0, 60}));
        QCOMPARE(m_chart->xRange(), m_whole);
    }

    void aPinchZoomsAroundTheFingersAndBackToTheWhole()
    {
        const QSignalSpy zooms(m_chart.get(), &ChartView::xRangeChanged);
        const QSignalSpy resets(m_chart.get(), &ChartView::zoomWasReset);
        const int under = m_chart->positionOf(30, 5).x();
        pinch(0.5);
        QVERIFY(widthInView() < 0.7 * (m_whole.high - m_whole.low));
        QVERIFY(std::abs(m_chart->positionOf(30, 5).x() - under) <= 1);
        QCOMPARE(zooms.size(), 1);
        pinch(-0.9);
        QCOMPARE(m_chart->xRange(), m_whole);
        QCOMPARE(resets.size(), 1);
    }

    void commandScrollZoomsWithoutMomentum()
    {
        QVERIFY(scroll({0, 120}, Qt::ControlModifier));
        const Interval zoomed = m_chart->xRange();
        QVERIFY(widthInView() < 0.8 * (m_whole.high - m_whole.low));
        scroll({0, 120}, Qt::ControlModifier, Qt::ScrollMomentum);
        QCOMPARE(m_chart->xRange(), zoomed);
    }

    void scrollingPansAZoomedChartAsFarAsItsData()
    {
        m_chart->setXRange(20, 40);
        const int before = m_chart->positionOf(30, 5).x();
        QVERIFY(scroll({-50, 3}));
        QVERIFY(std::abs(m_chart->positionOf(30, 5).x() - (before - 50)) <= 1);
        scroll({0, -100'000});
        QCOMPARE(m_chart->xRange().high, m_whole.high);
        QCOMPARE(widthInView(), 20.0);
    }
};

TWINBENCH_SUITE(ChartViewTest)

} // namespace twinbench::test

#include "chart_view_test.moc"
