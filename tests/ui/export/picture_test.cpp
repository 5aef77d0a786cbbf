#include "tests/support/export_sessions.h"
#include "tests/support/test_main.h"
#include "ui/export/picture_files.h"

#include <QApplication>
#include <QClipboard>
#include <QMimeData>
#include <QTest>
#include <QXmlStreamReader>

using namespace twinbench;
using namespace twinbench::test;

class PictureTest : public QObject {
    Q_OBJECT

    static Picture pictureOf(const QStringList& labels, ChartKind kind = ChartKind::Curves)
    {
        return std::get<Picture>(
            *exportContent(sourceOf({labelledSession(labels).bytes()}), {.kind = ExportKind::Chart, .figure = {kind}}));
    }

    /// A piece of text a line. Empty if it is not well-formed.
    static QString wordsOf(const QByteArray& svg)
    {
        QXmlStreamReader reader(svg);
        QString words;
        while (!reader.atEnd()) {
            if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text")
                words += reader.readElementText() + '\n';
        }
        return reader.hasError() ? QString() : words;
    }

private slots:
    void aChartStandsAloneInRealText()
    {
        const QString words = wordsOf(*pictureBytes(pictureOf(trickyNames()), {}, FileFormat::Svg));
        for (const QString& name : trickyNames() + QStringList{"Decode (tok/s)", "Context (tokens)", "4K"})
            QVERIFY2(words.contains(name + '\n'), qPrintable(name));
        for (const char* fact : {"studio-a", "llama-server b1", "new prompts", "Medians of 3 trials"})
            QVERIFY2(words.simplified().contains(fact), fact);
        QVERIFY(wordsOf(*pictureBytes(pictureOf(trickyNames(), ChartKind::Grid), {}, FileFormat::Svg))
                    .contains("<b>x</b>\n"));
    }

    void controlCharactersCannotBreakTheSvg()
    {
        const QString odd = QString("a\x01]]>&") + QChar(0xFFFF);
        const ChartSpec spec{
            odd, {odd, AxisScale::Category, {odd}}, {odd}, {{.name = odd, .points = {{0, 1}}}}, {{0, odd}}, {}, odd};
        QVERIFY(wordsOf(*pictureBytes(spec, {}, FileFormat::Svg)).contains("]]>&"));
    }

    void theLegendStaysClearAtEverySize()
    {
        for (const int rows : {1, 30}) {
            QStringList labels;
            for (int row = 0; row < rows; ++row)
                labels << QString("Some-Long-Model-Name-%1B-Instruct Q4_K_M").arg(row);
            for (const PictureSize size : {PictureSize::Blog, PictureSize::Slide, PictureSize::Column}) {
                const PicturePage page(pictureOf(labels), {size});
                QVERIFY(page.legendRect().top() > page.bodyRect().bottom());
                QVERIFY(QRect({}, page.layoutSize()).contains(page.legendRect()));
                QVERIFY(page.bodyRect().height() > page.layoutSize().width() / 4);
                QVERIFY(size != PictureSize::Slide || page.outputSize() == QSize(1280, 720));
            }
        }
    }

    void scaleAndThemeShowInThePng()
    {
        const Picture picture = pictureOf({"m"});
        const QImage light = QImage::fromData(*pictureBytes(picture, {PictureSize::Slide, false, 1}, FileFormat::Png));
        const QImage dark = QImage::fromData(*pictureBytes(picture, {PictureSize::Slide, true, 3}, FileFormat::Png));
        QCOMPARE(light.size(), QSize(1280, 720));
        QCOMPARE(dark.size(), QSize(3840, 2160));
        QVERIFY(light.pixelColor(0, 0).lightness() > 240);
        QVERIFY(dark.pixelColor(3839, 2159).lightness() < 40);
    }

    void anUnreadablePictureIsRefused()
    {
        FigureGrid grid{{"Long", {"Row", "1K"}}};
        grid.table.rows.assign(5000, {"row", "1"});
        grid.heat.assign(5000, {{}, 0.5});
        for (const PictureSize size : {PictureSize::Blog, PictureSize::Slide})
            QVERIFY(pictureBytes(grid, {size}, FileFormat::Png).error().cause.contains("too many rows"));
    }
};

TWINBENCH_SUITE(PictureTest)
#include "picture_test.moc"
