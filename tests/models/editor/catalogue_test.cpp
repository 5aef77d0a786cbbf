#include "models/editor/catalogue.h"
#include "models/plan/default_plan.h"
#include "tests/support/test_main.h"

#include <QTest>

namespace twinbench::test {

class CatalogueTest : public QObject {
    Q_OBJECT

private slots:
    void filesWithOneNameInTheirHeadersAreOfferedApart()
    {
        Catalogue catalogue;
        for (const char* path : {"/m/coder-Q4_0.gguf", "/m/a/base-Q4_0.gguf", "/m/b/base-Q4_0.gguf"})
            catalogue.onDisk << LocalModel{{path, {"Qwen", "Q4_0"}}, llamaServerName};
        catalogue.onDisk << LocalModel{{"/m/base-Q8_0.gguf", {"Qwen", "Q8_0"}}, llamaServerName};
        QStringList names;
        for (const ModelChoice& choice : modelChoices(catalogue).first(4))
            names << choice.info.label.model;
        QCOMPARE(names, (QStringList{"a/base-Q4_0.gguf", "b/base-Q4_0.gguf", "coder", "Qwen"}));
    }
};

TWINBENCH_SUITE(CatalogueTest)

} // namespace twinbench::test

#include "catalogue_test.moc"
