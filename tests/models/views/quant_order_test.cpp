#include "models/views/quant_order.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

class QuantOrderTest : public QObject {
    Q_OBJECT

private slots:
    void eachMlxRecipeHasItsOwnPlaceAndShade()
    {
        const QStringList order{"3bit", "mixed-3-4bit", "mixed-3-6bit", "4bit-gs128",   "4bit-GPTQ",
                                "4bit", "4bit-DWQ",     "4bit-AWQ",     "mixed-4-6bit", "4bit-gs32",
                                "5bit", "8bit",         "8bit-DWQ"};
        for (qsizetype index = 1; index < order.size(); ++index) {
            QVERIFY2(quantWidth(order[index - 1]) < quantWidth(order[index]), qPrintable(order[index]));
            QVERIFY2(quantStep(order[index - 1]) < quantStep(order[index]), qPrintable(order[index]));
        }
    }
};

TWINBENCH_SUITE(QuantOrderTest)

} // namespace twinbench::test

#include "quant_order_test.moc"
