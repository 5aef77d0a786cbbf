#include "tests/support/test_main.h"
#include "ui/charts/bar_drawing.h"
#include "ui/common/theme.h"
#include "ui/export/picture_files.h"
#include "ui/export/picture_view.h"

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
    void barsAreDrawnToScaleInTheirColoursAndOrder_data()
    {
        QTest::addColumn<bool>("dark");
        QTest::newRow("light") << false;
        QTest::newRow("dark") << true;
    }

    void barsAreDrawnToScaleInTheirColoursAndOrder()
    {
        QFETCH(bool, dark);
        PictureView view;
        view.setPalette(dark ? darkPalette() : lightPalette());
        view.setPicture(m_spec);
        view.resize(700, 300);
        view.show();
        QVERIFY(QTest::qWaitForWindowExposed(&view));
        const std::pair onScreen{view.viewport()->grab().toImage(), Theme(view.palette())};
        const std::pair exported{pictureImage(PicturePage(m_spec, {PictureSize::Blog, dark}), 1), exportTheme(dark)};
        for (const auto& [image, theme] : {onScreen, exported}) {
            const QRect whole = extentOf(m_spec.bars[0], image, theme);
            const QRect quarter = extentOf(m_spec.bars[1], image, theme);
            QVERIFY(whole.width() > 300);
            // Each edge is blended over a pixel.
            QVERIFY(std::abs(whole.width() / 4 - quarter.width()) <= 2);
            QVERIFY(whole.bottom() < quarter.top());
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

TWINBENCH_SUITE(BarDrawingTest)
#include "bar_drawing_test.moc"
