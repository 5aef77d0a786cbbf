#include "tests/support/test_main.h"
#include "ui/charts/bar_drawing.h"
#include "ui/common/theme.h"
#include "ui/export/picture_files.h"

#include <QTest>
#include <QXmlStreamReader>

using namespace twinbench;

class BarDrawingTest : public QObject {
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
    void barsAreDrawnToScaleInTheirColoursAndOrder_data()
    {
        QTest::addColumn<bool>("dark");
        QTest::newRow("light") << false;
        QTest::newRow("dark") << true;
    }

    void barsAreDrawnToScaleInTheirColoursAndOrder()
    {
        QFETCH(bool, dark);
        const PicturePage page(m_spec, {PictureSize::Blog, dark});
        const QImage image = pictureImage(page, 1);
        const Theme theme = exportTheme(dark);
        const QList<PictureSpot> bars = page.spots();
        QCOMPARE(bars[0].area.width(), 4 * bars[1].area.width());
        QVERIFY(bars[0].area.width() > 300);
        QVERIFY(bars[0].area.bottom() < bars[1].area.top());
        for (const int index : {0, 1}) {
            const QPoint corner = bars[index].area.topRight().toPoint();
            QCOMPARE(image.pixelColor(corner + QPoint(-30, 3)), barColour(theme, m_spec.bars[index].colour));
        }
        QCOMPARE(image.pixelColor(bars[1].area.topRight().toPoint() + QPoint(4, 3)), theme.background);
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

TWINBENCH_SUITE(BarDrawingTest)
#include "bar_drawing_test.moc"
