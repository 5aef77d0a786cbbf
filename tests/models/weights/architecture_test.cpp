#include "models/common/json.h"
#include "models/weights/gguf.h"
#include "models/weights/reference_gguf.h"
#include "tests/support/imported.h"
#include "tests/support/test_main.h"

#include <QBuffer>
#include <QTest>

using namespace twinbench;

class ArchitectureTest : public QObject {
    Q_OBJECT

    /// Four layers, each with 8 attention heads and 2 KV heads of size 64. That is 512 bytes of KV cache per layer and
    /// token.
    static ModelShape configWith(const QByteArray& more)
    {
        return shapeFromConfig(
            parseJson(R"({"text_config": {"num_hidden_layers": 4, "hidden_size": 512, "num_attention_heads": 8,)"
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

private slots:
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
        QCOMPARE(shapeFromConfig(parseJson(R"({"num_hidden_layers": 1e30})")), ModelShape());
    }

    void ggufMetadataOfEachKind()
    {
        QCOMPARE(ggufWith("llama", R"(, "@.attention.sliding_window": 64)").kvBytesPerToken, 6 * 512);
        QCOMPARE(ggufWith("gemma3", R"(, "@.attention.sliding_window": 64)").slidingKvBytesPerToken, 5 * 512);
        QCOMPARE(
            ggufWith(
                "x",
                R"(, "@.attention.sliding_window": 64, "@.attention.sliding_window_pattern": [true, false, true, false, false, false])")
                .kvBytesPerToken,
            4 * 512);
        QCOMPARE(ggufWith("x", R"(, "@.attention.head_count_kv": [0, 0, 2, 0, 0, 4])").kvBytesPerToken, 3 * 512);
        QCOMPARE(ggufWith("x", R"(, "@.attention.head_count_kv": null)"), ModelShape());
        QCOMPARE(ggufWith("x", R"(, "@.full_attention_interval": 3)").kvBytesPerToken, 2 * 512);
        QCOMPARE(
            ggufWith(
                "x",
                R"(, "@.attention.key_length_mla": 96, "@.attention.kv_lora_rank": 100, "@.rope.dimension_count": 20)")
                .kvBytesPerToken,
            6 * 240);
        QCOMPARE(ggufWith("x", R"(, "@.expert_count": 4, "@.expert_used_count": 1, "@.feed_forward_length": 1000)")
                     .activeParameters,
                 60'000'000 - 6 * 3 * 3 * 512'000);
    }

    void aGgufFileGivesItsShape()
    {
        QByteArray bytes;
        writeReferenceGguf({ReferenceSize::Small, ReferenceQuant::Q4},
                           [&](const QByteArray& piece) { return (bytes += piece).size() < 200'000; });
        QBuffer file(&bytes);
        QVERIFY(file.open(QIODevice::ReadOnly));
        const auto header = readGgufHeader(file);
        const ModelShape shape = shapeFromGguf(header->architecture, header->numbers, header->tensors);
        const qint64 layer = 384 * (2 * 384 + 2 * 128 + 3 * 1024 + 2);
        QCOMPARE(shape.parameters, 4 * layer + 2 * 384 * 4096 + 384);
        QCOMPARE(shape.activeParameters, 4 * layer + 384 * 4096 + 384);
        QCOMPARE(shape.kvBytesPerToken, 4 * 512);
    }
};

TWINBENCH_SUITE(ArchitectureTest)
#include "architecture_test.moc"
