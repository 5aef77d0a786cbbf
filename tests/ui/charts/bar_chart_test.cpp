#include "tests/support/test_main.h"
#include "ui/charts/bar_chart.h"
#include "ui/charts/bar_drawing.h"
#include "ui/common/theme.h"
#include "ui/export/picture_files.h"

#include <QSignalSpy>
#include <QTest>
#include <QXmlStreamReader>

using namespace twinbench;

class BarChartTest : public QObject {
    Q_OBJECT

    const BarSpec m_spec{"Prefill",
                         "speed",
                         {{"<b>1K</b>", 1, Interval{0.9, 1.1}, chartColour::good, "1.00× same"},
                          {"<b>1K</b>", 0.25, Interval{0.2, 300}, chartColour::bad, "0.25× unresolved"}},
                         1,
                         Interval{0.97, 1.03},
                         {},
                         "Whiskers are 95% intervals."};

    static BarSpec manyBars(int count)
    {
        BarSpec spec{"Prefill, uncached", "Speed of studio-b ÷ speed of studio-a", {}, 1, Interval{0.97, 1.03}};
        for (int index = 0; index < count; ++index) {
            const double ratio = 0.3 + 0.11 * (index % 9);
            spec.bars.push_back({QString("Some-Long-Model-Name-%1B-A3B-Instruct-2507 Q4_K_M at 128K").arg(index), ratio,
                                 Interval{ratio * 0.9, ratio * 1.1}, index % 3, QString("%1× slower").arg(ratio)});
        }
        return spec;
    }

    /// The smallest rectangle that holds every pixel of this bar's colour.
    static QRect extentOf(const Bar& bar, const QImage& image, const Theme& theme)
    {
        const QRgb colour = barColour(theme, bar.colour).rgb();
        QRect extent;
        for (int y = 0; y < image.height(); ++y) {
            for (int x = 0; x < image.width(); ++x) {
                if (image.pixel(x, y) == colour)
                    extent |= QRect(x, y, 1, 1);
            }
        }
        return extent;
    }

    static QStringList textsOf(const QByteArray& svg)
    {
        QXmlStreamReader reader(svg);
        QStringList texts;
        while (!reader.atEnd()) {
            if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text")
                texts << reader.readElementText();
        }
        return reader.hasError() ? QStringList() : texts;
    }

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
            QCOMPARE(image.pixelColor(corner + QPoint(-30, 3)), barColour(theme, m_spec.bars[index].colour));
        }
        QCOMPARE(image.pixelColor(chart.barRect(1).topRight().toPoint() + QPoint(4, 3)), theme.background);

        QSignalSpy clicks(&chart, &BarChart::barClicked);
        QTest::mouseClick(&chart, Qt::LeftButton, {}, chart.barRect(1).center().toPoint());
        QCOMPARE(clicks.value(0), QVariantList{1});
    }

    void theExportShowsTheBarsAsTheScreenDoes_data()
    {
        QTest::addColumn<bool>("dark");
        QTest::newRow("light") << false;
        QTest::newRow("dark") << true;
    }

    void theExportShowsTheBarsAsTheScreenDoes()
    {
        QFETCH(bool, dark);
        const Theme theme = exportTheme(dark);
        const PicturePage page(m_spec, {PictureSize::Blog, dark});
        const QImage exported = pictureImage(page, 1);
        BarChart chart;
        chart.setPalette(dark ? darkPalette() : lightPalette());
        chart.setFont(exportFont(13));
        chart.setSpec(m_spec);
        // The widget keeps 12 pixels free on either side.
        chart.resize(page.bodyRect().width() + 24, chart.sizeHint().height());
        const QImage shown = chart.grab().toImage();
        for (const int index : {0, 1}) {
            const QRect extent = extentOf(m_spec.bars[index], exported, theme);
            QVERIFY(extent.width() > 100);
            QCOMPARE(extent.size(), extentOf(m_spec.bars[index], shown, theme).size());
        }
    }

    void anSvgHasEveryLabelAndNoteAsText()
    {
        const QStringList texts = textsOf(*pictureBytes(m_spec, {}, FileFormat::Svg));
        QCOMPARE(texts.count("<b>1K</b>"), 2);
        for (const char* words : {"Prefill", "speed", "1.00× same", "0.25× unresolved", "0", "1"})
            QVERIFY2(texts.contains(words), words);
        QVERIFY(texts.join(' ').contains("Intervals that reach the edge"));

        BarSpec odd = m_spec;
        odd.axisLabel = odd.bars[0].label = odd.bars[0].note = "a\x01]]>&";
        odd.bars[1].value = qQNaN();
        QCOMPARE(textsOf(*pictureBytes(odd, {}, FileFormat::Svg)).count("a ]]>&"), 3);
    }

    void longLabelsStayWholeAtEverySize()
    {
        const BarSpec spec = manyBars(30);
        for (const PictureSize size : {PictureSize::Blog, PictureSize::Slide, PictureSize::Column}) {
            const QStringList texts = textsOf(*pictureBytes(spec, {size}, FileFormat::Svg));
            for (const Bar& bar : spec.bars)
                QVERIFY2(texts.contains(bar.label), qPrintable(bar.label));
        }
        QCOMPARE(PicturePage(spec, {PictureSize::Slide}).outputSize(), QSize(1280, 720));
    }

    void theMostBarsThatCompareShowsFitOnePage()
    {
        const Result<QByteArray> pdf = pictureBytes(manyBars(200), {}, FileFormat::Pdf);
        QVERIFY(pdf);
        QCOMPARE(pdf->count("/Type /Page\n"), 1);
        QVERIFY(!pdf->contains("/Subtype /Image"));
        QVERIFY(pictureBytes(manyBars(400), {}, FileFormat::Png).error().cause.contains("too many rows"));
    }
};

TWINBENCH_SUITE(BarChartTest)
#include "bar_chart_test.moc"
