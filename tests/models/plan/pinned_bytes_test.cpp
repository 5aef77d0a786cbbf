#include "models/common/random.h"
#include "models/prompts/prompt.h"
#include "models/prompts/salt.h"
#include "models/weights/gguf.h"
#include "models/weights/reference_gguf.h"
#include "tests/support/test_main.h"

#include <QBuffer>
#include <QCryptographicHash>
#include <QTest>

namespace twinbench::test {

/// Stored salts must give the same prompts, and the reference model the same bytes, on every platform and release.
class PinnedBytesTest : public QObject {
    Q_OBJECT

    static QByteArray hashOf(const QByteArray& bytes)
    {
        return QCryptographicHash::hash(bytes, QCryptographicHash::Sha256).toHex().left(16);
    }

private slots:
    void generatorIsSplitMix64() { QCOMPARE(Random(0).next(), 0xE220A8397B1DCDAFULL); }

    void saltsAndPrompts()
    {
        const quint64 salt = saltOf(1, {{"r1", 4096}, Role::Measure, 2, 1}, 1);
        QByteArray ids;
        for (const int id : idPrompt(salt, 4096, ordinaryIds(32'000)))
            ids += QByteArray::number(id) + ',';
        const QByteArrayList pinned{QByteArray::number(salt, 16), hashOf(ids),
                                    hashOf(wordPrompt(salt, 4096, 500).toUtf8()),
                                    hashOf(filePrompt(salt, "own text", 5).toUtf8())};
        QCOMPARE(pinned.join(' '), "3d3a6db804882769 0cddb3442c372480 1a329498f5819e94 a3181f4a2564e054");
    }

    void everySaltShufflesOneBagOfWords()
    {
        QStringList first = wordPrompt(1, 1000).section('\n', 0, 0).split(' ');
        QStringList second = wordPrompt(2, 1000).section('\n', 0, 0).split(' ');
        QVERIFY(first.mid(0, 4) != second.mid(0, 4));
        first.sort();
        second.sort();
        QCOMPARE(first, second);
    }

    void referenceModel()
    {
        QByteArrayList hashes;
        for (const ReferenceModel& model : ReferenceModel::quantsOf(ReferenceSize::Small)) {
            QBuffer file;
            file.open(QIODevice::ReadWrite);
            QVERIFY(writeReferenceGguf(model, [&](const QByteArray& bytes) { return file.write(bytes) >= 0; }));
            hashes << hashOf(file.data());
            file.seek(0);
            QCOMPARE(readGgufHeader(file)->label, (ModelLabel{"Reference 10M", nameOf(model.quant)}));
        }
        QCOMPARE(hashes.join(' '), "e70a554e18ab5c78 3a1755bcd984752a ac2818e8311d10d1");
    }
};

TWINBENCH_SUITE(PinnedBytesTest)

} // namespace twinbench::test

#include "pinned_bytes_test.moc"
