#include "models/common/json.h"
#include "models/weights/gguf.h"
#include "models/weights/reference_gguf.h"
#include "tests/support/gguf_file.h"
#include "tests/support/imported.h"
#include "tests/support/test_main.h"

#include <QBuffer>
#include <QFile>
#include <QRegularExpression>
#include <QTest>

using namespace twinbench;

class ArchitectureTest : public QObject {
    Q_OBJECT

    /// Four layers, each with 8 attention heads and 2 KV heads of size 64. That is 512 bytes of KV cache per layer and
    /// token.
    static ModelShape configWith(const QByteArray& more)
    {
        return shapeFromConfig(
            parseJson(R"({"text_config": {"model_type": "llama", "num_hidden_layers": 4, "hidden_size": 512,)"
                      R"("num_attention_heads": 8,)"
                      R"("num_key_value_heads": 2, "intermediate_size": 1000, "vocab_size": 100)" +
                      more + "}}"));
    }

    static ModelShape ggufWith(const QByteArray& architecture, const QByteArray& more)
    {
        return shapeFromModelInfo(parseJson(
            QByteArray(R"({"general.architecture": "@", "general.parameter_count": 60000000, "@.block_count": 6,)"
                       R"("@.embedding_length": 512, "@.attention.head_count": 8, "@.attention.head_count_kv": 2)" +
                       more + "}")
                .replace('@', architecture)));
    }

    static Json fixture(const char* name)
    {
        QFile file(QString(TWINBENCH_FIXTURES "/configs/") + name);
        return file.open(QIODevice::ReadOnly) ? parseJson(file.readAll()) : Json();
    }

    /// As measure.py puts it together.
    static Json configOfFamily(const std::string& name)
    {
        const Json source = fixture("families.json");
        const Json& family = source["families"][name];
        Json settings = source["parts"]["common"];
        for (const QString& part : textsAt(family, "parts"))
            settings.merge_patch(source["parts"][part.toStdString()]);
        settings["model_type"] = name;
        settings.merge_patch(family);
        return family.contains("inside") ? Json{{"model_type", family["inside"]}, {"text_config", settings}} : settings;
    }

    static GgufHeader headerOf(QByteArray bytes)
    {
        QBuffer file(&bytes);
        const auto header = file.open(QIODevice::ReadOnly) ? readGgufHeader(file) : Error();
        return header ? *header : GgufHeader();
    }

private slots:
    void configsAgreeWithMlxLm_data()
    {
        const Json families = fixture("families.json")["families"];
        QTest::addColumn<QString>("name");
        for (const auto& family : families.items())
            QTest::newRow(family.key().c_str()) << QString::fromStdString(family.key());
    }

    void configsAgreeWithMlxLm()
    {
        QFETCH(QString, name);
        const Json measured = fixture("measured.json")[name.toStdString()];
        const ModelShape shape = shapeFromConfig(configOfFamily(name.toStdString()));
        QCOMPARE(shape.kvBytesPerToken.value_or(-1), sizeAt(measured, "kv_bytes_per_token").value());
        QCOMPARE(shape.slidingKvBytesPerToken.value_or(0), sizeAt(measured, "sliding_kv_bytes_per_token").value());
        QCOMPARE(shape.slidingWindow.value_or(1024), 1024);
        const QRegularExpression uncounted(
            "bailing_(hybrid|moe_linear)|v41|gemma3n|granitemoe|jamba|k3|laguna|lfm2|nemotron");
        QCOMPARE(shape.parameters.has_value(), !name.contains(uncounted));
        for (const auto& [count, key] :
             {std::pair(shape.parameters, "parameters"), {shape.activeParameters, "active_parameters"}}) {
            const double ratio = count ? static_cast<double>(*count) / numberAt(measured, key).value() : 1;
            QVERIFY2(std::abs(ratio - 1) < 0.005, qPrintable(QString("%1: %2").arg(key).arg(ratio)));
        }
    }

    void whatIsNotUnderstoodGivesNoFigure()
    {
        QCOMPARE(configWith(R"(, "model_type": "next_years")"), ModelShape());
        QCOMPARE(configWith(R"(, "num_loops": 2)"), ModelShape());
        QCOMPARE(configWith(R"(, "compress_ratios": [0, 4, 128, 4], "sliding_window": 128)"), ModelShape());
        QCOMPARE(configWith(R"(, "layer_types": ["full_attention", "novel", "full_attention", "novel"])"),
                 ModelShape());
        QCOMPARE(configWith(R"(, "sliding_window_pattern": 2, "layer_types": ["sliding_attention", "full_attention"])"),
                 ModelShape());
        QVERIFY(!configWith(R"(, "num_local_experts": 8)").parameters);
        QCOMPARE(ggufWith("next-years", {}), ModelShape());
        QCOMPARE(ggufWith("llama", R"(, "@.attention.indexer.top_k": 2048)"), ModelShape());
        QCOMPARE(ggufWith("jamba", R"(, "@.attention.head_count_kv": null)"), ModelShape());
        QCOMPARE(ggufWith("jamba", R"(, "@.attention.head_count_kv": [])"), ModelShape());
        QCOMPARE(ggufWith("gemma4", R"(, "@.attention.sliding_window": 64)"), ModelShape());
        QCOMPARE(ggufWith("deepseek4", R"(, "@.attention.sliding_window": 64)"), ModelShape());
        // Without the tensors, the size of the per-layer embeddings is not known.
        QVERIFY(!ggufWith("gemma3n", R"(, "@.embedding_length_per_layer_input": 256)").activeParameters);
    }

    void ggufFamilies_data()
    {
        QTest::addColumn<QByteArray>("more");
        QTest::addColumn<int>("fullBytes");
        QTest::addColumn<int>("slidingBytes");
        const QByteArray window = R"(, "@.attention.sliding_window": 64)";
        const QByteArray latent =
            R"(, "@.attention.key_length_mla": 96, "@.attention.kv_lora_rank": 100, "@.rope.dimension_count": 20)";
        const QByteArray indexer = R"(, "@.attention.indexer.key_length": 32, "@.attention.indexer.top_k": 2048)";
        const auto row = [](const char* name, const QByteArray& more, int full, int sliding) {
            QTest::newRow(name) << more << full << sliding;
        };
        row("llama, which ignores a window", window, 6 * 512, 0);
        row("gemma3", window, 512, 5 * 512);
        row("gemma3n, with 20 caches", window + R"(, "@.block_count": 30)", 4 * 512, 16 * 512);
        row("gemma4", window + R"(, "@.attention.sliding_window_pattern": [true, false, true, false, false, false])",
            4 * 512, 2 * 512);
        row("llama4, in chunks", {}, 512, 5 * 512);
        row("llama4, without", R"(, "@.attention.sliding_window": 0)", 6 * 512, 0);
        row("afmoe", window, 512, 5 * 512);
        row("laguna, whose full layer leads", window, 2 * 512, 4 * 512);
        row("jamba", R"(, "@.attention.head_count_kv": [0, 0, 2, 0, 0, 4])", 3 * 512, 0);
        row("qwen35, by default", {}, 512, 0);
        row("qwen35, by interval", R"(, "@.full_attention_interval": 3)", 2 * 512, 0);
        row("qwen35, by list", R"(, "@.attention.recurrent_layers": [true, false, true, false, true, false])", 3 * 512,
            0);
        row("qwen4exp", indexer + R"(, "@.attention.compress_ratios": [0, 0, 0, 4, 0, 0])", 512 + 128, 0);
        row("deepseek2", latent, 6 * 240, 0);
        row("deepseek32", latent + indexer, 6 * (240 + 64), 0);
        row("glm-dsa, sharing indexers", latent + indexer + R"(, "@.context_length": 1048576)", 6 * 240 + 3 * 64, 0);
        row("deepseek4",
            window + indexer +
                R"(, "@.attention.head_count_kv": 1, "@.attention.key_length": 512,)"
                R"( "@.attention.compress_ratios": [0, 0, 4, 128, 4, 128])",
            2 * (2 * (512 + 32) / 4 + 2 * 512 / 128), 6 * 1024);
    }

    void ggufFamilies()
    {
        QFETCH(QByteArray, more);
        const ModelShape shape = ggufWith(QByteArray(QTest::currentDataTag()).split(',').first(), more);
        QTEST(static_cast<int>(shape.kvBytesPerToken.value_or(-1)), "fullBytes");
        QTEST(static_cast<int>(shape.slidingKvBytesPerToken.value_or(0)), "slidingBytes");
        QCOMPARE(shape.attentionOps.has_value(), !more.contains("indexer"));
    }

    void deepSeekV4GrowsByItsCompressedCopies()
    {
        const ModelShape shape = configWith(R"(, "model_type": "deepseek_v4", "compress_ratios": [0, 4, 128, 4])");
        QCOMPARE(shape.kvBytesPerToken, 2 * (2 * (512 + 128) / 4 + 512 / 128));
        QCOMPARE(shape.slidingKvBytesPerToken, 4 * 1024);
        QCOMPARE(shape.slidingWindow, 128);
    }

    void lookupTablesAndEncodersAreNotActive()
    {
        const test::GgufTensors others{
            {"token_embd.weight", 100}, {"blk.0.attn_q.weight", 200}, {"v.blk.0.ffn_up.weight", 400}};
        const test::GgufTensors table{{"per_layer_token_embd.weight", 8000}};
        for (const test::GgufTensors& tensors : {table + others, others + table}) {
            const GgufHeader header = headerOf(test::ggufFile("gemma3n", {}, tensors));
            const ModelShape shape = shapeFromGguf(header.architecture, header.numbers, header.tensors);
            QCOMPARE(shape.parameters, 8700);
            QCOMPARE(shape.activeParameters, 300);
            QCOMPARE(shape.lookupTableBytes, 4 * 8000);
        }
    }

    void theNewestFileTypesHaveNames()
    {
        QStringList quants;
        for (const quint32 type : {38, 39, 40, 41})
            quants << headerOf(test::ggufFile("llama", {{"general.file_type", type}})).label.quant;
        QCOMPARE(quants, (QStringList{"MXFP4", "NVFP4", "Q1_0", "Q2_0"}));
    }

    void configsOfEachKind()
    {
        const qint64 attention = 4 * 512 * (512 + 256 + 512);
        QCOMPARE(
            configWith({}),
            (ModelShape{
                attention + 4 * 3 * 512'000 + 2 * 51'200, attention + 4 * 3 * 512'000 + 51'200, 2048, {}, {}, 8192}));
        const ModelShape experts = configWith(R"(, "num_local_experts": 8, "num_experts_per_tok": 2)");
        QCOMPARE(*experts.parameters - *experts.activeParameters, 4 * 6 * 3 * 512'000 + 51'200);
        QCOMPARE(configWith(R"(, "kv_lora_rank": 100, "qk_rope_head_dim": 20)").kvBytesPerToken, 4 * 120 * 2);
        QCOMPARE(configWith(R"(, "full_attention_interval": 4)").kvBytesPerToken, 512);
        QCOMPARE(configWith(R"(, "sliding_window": 128, "use_sliding_window": false)").kvBytesPerToken, 2048);
        const ModelShape sliding = configWith(
            R"(, "sliding_window": 128, "layer_types": ["sliding_attention", "sliding_attention", "sliding_attention", "full_attention"])");
        QVERIFY(sliding.kvBytesPerToken == 512);
        QVERIFY(sliding.slidingKvBytesPerToken == 1536);
        QVERIFY(sliding.slidingWindow == 128);
        QCOMPARE(shapeFromConfig(parseJson(R"({"model_type": "llama", "num_hidden_layers": 1e30})")), ModelShape());
    }

    void ollamasMetadataGivesTheExpertsShare()
    {
        QCOMPARE(ggufWith("llama", R"(, "@.expert_count": 4, "@.expert_used_count": 1, "@.feed_forward_length": 1000)")
                     .activeParameters,
                 60'000'000 - 6 * 3 * 3 * 512'000);
    }

    void aGgufFileGivesItsShape()
    {
        QByteArray bytes;
        writeReferenceGguf({ReferenceSize::Small, ReferenceQuant::Q4},
                           [&](const QByteArray& piece) { return (bytes += piece).size() < 200'000; });
        const GgufHeader header = headerOf(bytes);
        const ModelShape shape = shapeFromGguf(header.architecture, header.numbers, header.tensors);
        const qint64 layer = 384 * (2 * 384 + 2 * 128 + 3 * 1024 + 2);
        QCOMPARE(shape.parameters, 4 * layer + 2 * 384 * 4096 + 384);
        QCOMPARE(shape.activeParameters, 4 * layer + 384 * 4096 + 384);
        QCOMPARE(shape.kvBytesPerToken, 4 * 512);
    }
};

TWINBENCH_SUITE(ArchitectureTest)
#include "architecture_test.moc"
