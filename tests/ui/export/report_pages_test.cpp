#include "tests/support/export_sessions.h"
#include "tests/support/test_main.h"
#include "ui/export/report_files.h"
#include "ui/export/report_preview.h"

#include <QDir>
#include <QProcess>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <QTest>

using namespace twinbench;
using namespace twinbench::test;

class ReportPages : public QObject {
    Q_OBJECT

    static Report reportOfModels(int models, bool appendix)
    {
        QStringList ids;
        for (int model = 1; model <= models; ++model) {
            for (const char* quant : {"F16", "Q8_0", "Q6_K", "Q4_K_M", "Q3_K_M", "Q2_K"})
                ids << QString("model-%1b-%2").arg(model).arg(quant);
        }
        const QByteArray session = twinSession(uncachedPlanOf(ids, {1024, 4096, 16384}), "studio-a").bytes();
        return *buildReport(sourceOf({session}), {.appendix = appendix});
    }

    /// The share of the image's height down to its last line that holds anything, above `limit`.
    static double filledShare(const QImage& image, double limit = 1)
    {
        for (int y = static_cast<int>(image.height() * limit) - 1; y >= 0; --y) {
            for (int x = 1; x < image.width() - 1; ++x) {
                if (image.pixel(x, y) != image.pixel(1, 1))
                    return static_cast<double>(y) / image.height();
            }
        }
        return 0;
    }

private slots:
    void thePreviewDrawsTheCharts()
    {
        ReportPreview preview;
        preview.resize(700, 600);
        preview.show();
        preview.setReport(reportOfModels(2, false), false);
        QCOMPARE(preview.toPlainText().count(QChar::ObjectReplacementCharacter), 2);
        const auto last = [&] {
            return preview.document()->resource(QTextDocument::ImageResource, QUrl("chart:1")).value<QImage>();
        };
        QTRY_VERIFY(filledShare(last()) > 0.8);
    }

    void onlyTheLastPageOfAPdfMayBeHalfEmpty()
    {
        if (QStandardPaths::findExecutable("pdftoppm").isEmpty())
            QSKIP("It needs pdftoppm (poppler-utils).");
        const Report report = reportOfModels(5, true);
        QList<DrawnChart> charts;
        for (const ReportChart* chart : report.charts())
            charts << drawReportChart(*chart, FileFormat::Pdf, false);
        const QTemporaryDir folder;
        QFile file(folder.filePath("report.pdf"));
        QVERIFY(file.open(QIODevice::WriteOnly));
        file.write(reportFiles(report, charts, FileFormat::Pdf, false, "report.pdf").last().bytes);
        file.close();
        QCOMPARE(QProcess::execute("pdftoppm", {"-r", "30", file.fileName(), folder.filePath("page")}), 0);
        const QStringList pages = QDir(folder.path()).entryList({"page*"});
        QVERIFY(pages.size() > 5);
        constexpr double aboveThePageNumber = 0.95;
        for (const QString& page : pages.first(pages.size() - 1))
            QVERIFY2(filledShare(QImage(folder.filePath(page)), aboveThePageNumber) > 0.6, qPrintable(page));
    }
};

TWINBENCH_SUITE(ReportPages)
#include "report_pages_test.moc"
