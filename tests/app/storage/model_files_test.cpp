#include "app/storage/files.h"
#include "app/storage/local_models.h"
#include "app/storage/model_files.h"
#include "tests/support/gguf_file.h"
#include "tests/support/test_main.h"

#include <QDir>
#include <QTemporaryDir>
#include <QTest>

namespace twinbench::test {

class ModelFilesTest : public QObject {
    Q_OBJECT

private slots:
    void mlxQuantsStayApart_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QByteArray>("settings");
        QTest::addColumn<QString>("quant");
        const auto row = [](const char* name, const QByteArray& settings, const char* quant) {
            QTest::addRow("%s as %s", name, quant) << name << settings << quant;
        };
        const QByteArray plain = R"("bits": 4, "group_size": 64)";
        const QByteArray recipe = plain + R"(, "l.up": {"bits": 3}, "l.down": {"bits": 6})";
        row("Tiny-4bit", plain, "4bit");
        row("Tiny-8bit", plain, "4bit");
        row("Tiny", plain + R"(, "l.mlp.gate": {"bits": 8}, "l.router.proj": {"bits": 8}, "l.norm": false)", "4bit");
        row("Tiny-4bit-DWQ", plain, "4bit-DWQ");
        row("Tiny-4bit-dwq-0508", plain, "4bit-DWQ-0508");
        row("Tiny-DWQ", plain, "4bit-DWQ");
        row("Tiny-4bit-AWQ", plain + R"(, "l.up": {"bits": 4, "group_size": 32})", "4bit-AWQ");
        row("Tiny-4bit", R"("bits": 4, "group_size": 32)", "4bit-gs32");
        row("Tiny-4bit-g128", R"("bits": 4, "group_size": 128)", "4bit-gs128");
        row("Tiny", recipe, "mixed-3-6bit");
        row("Tiny-mixed_3_6", recipe, "mixed-3-6bit");
        row("Tiny", plain + R"(, "l.up": {"bits": 6}, "l.down": {"bits": 8})", "mixed-6-8bit");
        row("Tiny-4bit", plain + R"(, "l.down": {"bits": 6})", "mixed-4-6bit");
        row("Tiny-mxfp4", R"("bits": 4, "group_size": 32, "mode": "mxfp4")", "MXFP4");
        row("Tiny", R"("bits": 4, "group_size": 32, "mode": "mxfp4", "l.up": {"bits": 8})", "MXFP4-mixed-4-8bit");
    }

    void mlxQuantsStayApart()
    {
        QFETCH(QString, name);
        QFETCH(QByteArray, settings);
        QFETCH(QString, quant);
        const QTemporaryDir parent;
        const QString folder = parent.filePath(name);
        QVERIFY(QDir().mkpath(folder));
        QVERIFY(writeFile(folder + "/config.json", R"({"quantization": {)" + settings + "}}"));
        QVERIFY(writeFile(folder + "/model.safetensors", "weights"));
        QVERIFY(writeFile(folder + "/model.safetensors.index.json",
                          R"({"weight_map": {"l.up.scales": "", "l.down.scales": "", "l.norm.weight": ""}})"));
        const ModelLabel label = inspectModel(folder)->info.label;
        QCOMPARE(label.model, "Tiny");
        QCOMPARE(label.quant, quant);
        // An anonymized session names its rows by their labels.
        QCOMPARE(labelFromId("Tiny-" + quant).quant, quant);
    }

    void aSecondCopyOfTheWeightsIsNotCounted()
    {
        const QTemporaryDir folder;
        QVERIFY(writeFile(folder.filePath("config.json"), "{}"));
        QVERIFY(writeFile(folder.filePath("consolidated.safetensors"), "1234567"));
        QCOMPARE(inspectModel(folder.path())->info.bytes, 7);
        QVERIFY(writeFile(folder.filePath("model-00001-of-00002.safetensors"), "123"));
        QVERIFY(writeFile(folder.filePath("model-00002-of-00002.safetensors"), "45"));
        QCOMPARE(inspectModel(folder.path())->info.bytes, 5);
    }

    void draftersAreNotOfferedAsModels()
    {
        const QTemporaryDir folder;
        for (const char* architecture : {"dflash", "eagle3", "gemma4-assistant", "gemma-embedding"})
            QVERIFY(writeFile(folder.filePath(architecture + QString(".gguf")), ggufFile(architecture)));
        const QMap<QByteArray, quint32> drafts{{"qwen35.nextn_predict_layers", 1}};
        const GgufTensors head{{"blk.1.attn_q.weight", 8}, {"blk.1.nextn.eh_proj.weight", 8}};
        QVERIFY(writeFile(folder.filePath("head.gguf"), ggufFile("qwen35", drafts, head)));
        QVERIFY(writeFile(folder.filePath("whole.gguf"),
                          ggufFile("qwen35", drafts, head + GgufTensors{{"blk.0.attn_q.weight", 8}})));
        const QList<LocalModel> offered = findLocalModels({folder.path()});
        QCOMPARE(offered.size(), 1);
        QCOMPARE(offered.first().info.id, folder.filePath("whole.gguf"));
    }
};

TWINBENCH_SUITE(ModelFilesTest)

} // namespace twinbench::test

#include "model_files_test.moc"
