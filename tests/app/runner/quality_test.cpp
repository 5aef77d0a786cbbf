#include "app/platform/paths.h"
#include "app/storage/files.h"
#include "app/storage/passage_cache.h"
#include "models/views/answers.h"
#include "tests/support/run_program.h"
#include "tests/support/run_sweep.h"
#include "tests/support/test_main.h"
#include "tests/support/toy_model_server.h"

#include <QDir>
#include <QTest>

Q_DECLARE_METATYPE(twinbench::test::ToyModel)

namespace twinbench::test {

class QualityTest : public QObject {
    Q_OBJECT

    static CellResult scored(const SweepRun& sweep, int row, int tier = 64)
    {
        return sweep.cell(tier, Mode::Quality, 1, row);
    }

    static QString codeOfSkip(const CellResult& cell) { return cell.skip ? nameOf(cell.skip->code) : "none"; }

    /// Its words are the toy's own tokens, and count upwards.
    static QString countingFile(const SweepRun& sweep, int words)
    {
        QByteArray content;
        for (int word = 0; word < words; ++word)
            content += " w" + QByteArray::number(word);
        const QString path = sweep.folder.filePath("own.txt");
        return writeFile(path, content) ? path : QString();
    }

private slots:
    void theDivergenceIsTheTrueOneAndTheWidestQuantIsReadFirst()
    {
        const ToyModelServer rough({"toy-Q2_K", 1.5});
        const ToyModelServer reference({});
        const ToyModelServer fine({"toy-Q8_0", 0.1});
        SweepRun sweep;
        QStringList order;
        sweep.onTrial = [&](SweepJob&, const TrialRecord& trial) { order << trial.cell.row; };
        sweep.run(qualityPlanFor({&rough, &reference, &fine}));
        VERIFY_FINISHED(sweep);
        QCOMPARE(order, (QStringList{"r2", "r1", "r3"}));
        for (const auto& [row, server] : {std::pair(0, &rough), {2, &fine}}) {
            const auto agreement = scored(sweep, row).agreement;
            QVERIFY2(agreement, qPrintable(scored(sweep, row).findings.value(0).detail));
            QCOMPARE(agreement->reference, "r2");
            QCOMPARE(agreement->positions, 50);
            QCOMPARE(agreement->passages, 5);
            QCOMPARE(server->positionsTold().size(), 50);
            double sum = 0;
            for (const auto& [tokens, last] : server->positionsTold()) {
                QVERIFY2(std::abs(tokens - 59) <= 5, qPrintable(QString::number(tokens)));
                sum += trueDivergence(reference.model(), server->model(), last);
            }
            QVERIFY(std::abs(agreement->kl.median / (sum / 50) - 1) < 0.01);
            QVERIFY(!agreement->isLowerBound());
            QVERIFY(!agreement->isWithinNoise());
        }
        QCOMPARE(scored(sweep, 2).top1.value().median, 1);
        QVERIFY(scored(sweep, 0).top1.value().median < 0.8);
        QVERIFY(scored(sweep, 1).agreement.value().isOfReference);

        const QByteArray stored = *readFile(sweep.request.sessionPath, 1 << 20);
        QVERIFY(!stored.contains(" w1"));
        QVERIFY(!stored.contains("ferry"));
        QCOMPARE(loadSession(sweep.request.sessionPath)->session.cell({"r1", 64, Mode::Quality})->kl,
                 scored(sweep, 0).kl);
    }

    void aFileIsScoredAtThePositionsOfLlamaPerplexity()
    {
        const ToyModelServer reference({.vocabulary = 1201});
        const ToyModelServer quant({"toy-Q4_0", 1, 1201});
        SweepRun sweep;
        Plan plan = qualityPlanFor({&reference, &quant}, 64, 62);
        plan.promptFile = countingFile(sweep, 1000);
        sweep.run(plan);
        VERIFY_FINISHED(sweep);
        QList<std::pair<int, int>> expected;
        for (const int chunk : {0, 1}) {
            for (int tokens = 33; tokens < 64; ++tokens)
                expected.append({tokens, chunk * 64 + tokens - 1});
        }
        QCOMPARE(quant.positionsTold(), expected);
    }

    void inAShortFileThePassagesOverlapButNeverThePositions()
    {
        const ToyModelServer reference({});
        const ToyModelServer quant({"toy-Q4_0", 1});
        SweepRun sweep;
        Plan plan = qualityPlanFor({&reference, &quant}, 64, 40);
        plan.contexts << 128;
        plan.promptFile = countingFile(sweep, 100);
        sweep.run(plan);
        VERIFY_FINISHED(sweep);
        std::set<int> lastWords;
        for (const auto& position : quant.positionsTold())
            lastWords.insert(position.second);
        QCOMPARE(lastWords.size(), 40);
        QCOMPARE(codeOfSkip(scored(sweep, 0, 128)), "text-too-short");
        QCOMPARE(scored(sweep, 0, 128).skip->detail,
                 "The file holds about 100 tokens, and 4 passages at this context need 158.");
        QCOMPARE(codeOfSkip(scored(sweep, 1, 128)), "no-reference");
    }

    void serversThatTakeOnlyTextGiveALowerBound_data()
    {
        QTest::addColumn<QString>("ofReference");
        QTest::addColumn<QString>("ofQuant");
        QTest::addColumn<int>("alternatives");
        QTest::addColumn<bool>("hasFile");
        QTest::newRow("MLX against GGUF") << "llama-server"
                                          << "mlx-lm" << 11 << false;
        QTest::newRow("GGUF against MLX") << "mlx-lm"
                                          << "llama-server" << 11 << false;
        QTest::newRow("vLLM") << "vllm"
                              << "vllm" << 20 << false;
        QTest::newRow("vLLM with a file") << "vllm"
                                          << "vllm" << 20 << true;
    }

    void serversThatTakeOnlyTextGiveALowerBound()
    {
        QFETCH(QString, ofReference);
        QFETCH(QString, ofQuant);
        QFETCH(int, alternatives);
        QFETCH(bool, hasFile);
        const ToyModelServer reference({.dialect = ofReference});
        const ToyModelServer quant({.name = "toy-4bit", .damage = 1, .dialect = ofQuant});
        SweepRun sweep;
        Plan plan = qualityPlanFor({&reference, &quant});
        plan.promptFile = hasFile ? countingFile(sweep, 2000) : QString();
        sweep.run(plan);
        VERIFY_FINISHED(sweep);
        const CellResult cell = scored(sweep, 1);
        QVERIFY2(cell.agreement, qPrintable(cell.findings.value(0).detail));
        QCOMPARE(cell.agreement->positions, 50);
        QCOMPARE(cell.agreement->alternatives, alternatives);
        QVERIFY(hasCode(cell.findings, FindingCode::KlLowerBound));
        double sum = 0;
        for (const auto& [tokens, last] : quant.positionsTold()) {
            QVERIFY(tokens <= 64);
            sum += trueDivergence(reference.model(), quant.model(), last);
        }
        const double share = cell.kl->median / (sum / 50);
        QVERIFY2(share < 1, qPrintable(QString::number(share)));
        QVERIFY2(share > 0.5, qPrintable(QString::number(share)));
    }

    void whatCannotBeComparedIsRefusedAtEveryTier_data()
    {
        QTest::addColumn<ToyModel>("model");
        QTest::addColumn<QString>("code");
        const QString name = "toy-Q4_0";
        QTest::newRow("other tokens") << ToyModel{.name = name, .splitsLongWords = true} << "other-tokenizer";
        QTest::newRow("other counts") << ToyModel{.name = name, .splitsLongWords = true, .dialect = "vllm"}
                                      << "other-tokenizer";
        QTest::newRow("other ids") << ToyModel{.name = name, .idShift = 5} << "other-tokenizer";
        QTest::newRow("other ids in MLX")
            << ToyModel{.name = name, .idShift = 5, .dialect = "mlx-lm"} << "other-tokenizer";
        QTest::newRow("drafts") << ToyModel{.name = name, .drafts = true} << "speculation-on";
        QTest::newRow("empty lists") << ToyModel{.name = name, .tellsProbabilities = false} << "no-probabilities";
        QTest::newRow("unknown server") << ToyModel{.name = name, .dialect = {}} << "no-probabilities";
    }

    void whatCannotBeComparedIsRefusedAtEveryTier()
    {
        QFETCH(ToyModel, model);
        QFETCH(QString, code);
        const ToyModelServer reference({});
        const ToyModelServer other(model);
        Plan plan = qualityPlanFor({&reference, &other});
        plan.contexts << 128;
        const SweepRun sweep(plan);
        VERIFY_FINISHED(sweep);
        for (const int tier : plan.contexts) {
            QCOMPARE(codeOfSkip(scored(sweep, 1, tier)), code);
            QVERIFY(scored(sweep, 1, tier).hasFailed());
            QVERIFY(!scored(sweep, 1, tier).kl);
        }
        QVERIFY(other.positionsTold().size() <= 10);
    }

    void aModelThatHasLearntNothingIsRefused()
    {
        const ToyModelServer reference({.steepness = 0});
        const ToyModelServer quant({.name = "toy-Q4_0", .damage = 0.1, .steepness = 0});
        const SweepRun sweep(qualityPlanFor({&reference, &quant}));
        QCOMPARE(codeOfSkip(scored(sweep, 0)), "random-weights");
        QCOMPARE(codeOfSkip(scored(sweep, 1)), "no-reference");
        const ProgramRun builtIn = runTwinbench({"run", "--workload", "quality", "--no-probe"});
        QCOMPARE(builtIn.exitCode, 2);
        QVERIFY2(builtIn.err.contains("has random weights"), qPrintable(builtIn.err));
    }

    void aQuantThatIsAddedLaterDoesNotNeedTheReference()
    {
        auto reference = std::make_unique<ToyModelServer>(ToyModel{"toy-Q8_0", 0.1});
        const ToyModelServer first({"toy-Q4_0", 1});
        SweepRun sweep(qualityPlanFor({reference.get(), &first}));
        VERIFY_FINISHED(sweep);
        reference.reset();
        // Although it is wider, it joins the reference that the others have.
        const ToyModelServer later({});
        Plan revised = sweep.session.plan();
        revised.servers["later"] = later.spec();
        revised.rows << RowSpec{.key = "r3", .server = "later"};
        sweep.resume(revised);
        VERIFY_FINISHED(sweep);
        QCOMPARE(scored(sweep, 2).agreement.value().reference, "r1");
        QCOMPARE(later.positionsTold(), first.positionsTold());
        QVERIFY(answersOf(sweep.session).value(0).sentences.join(' ').contains("which is a quant itself"));
    }

    void aResumeGoesOnAfterAFailureAndReadsAgainOnlyWhatTheCacheHasLost()
    {
        const ToyModelServer reference({});
        ToyModelServer quant({"toy-Q4_0", 1});
        quant.answersLeft = 3;
        SweepRun sweep(qualityPlanFor({&reference, &quant}));
        QCOMPARE(codeOfSkip(scored(sweep, 1)), "server-error");
        QVERIFY(scored(sweep, 1).skip->detail.contains("the toy is tired"));
        QCOMPARE(scored(sweep, 1).passages.size(), 3);

        const qsizetype toldForFive = reference.positionsTold().size();
        QVERIFY(QDir(cacheFolder() + "/passages").removeRecursively());
        quant.answersLeft = 100;
        sweep.resume();
        VERIFY_FINISHED(sweep);
        QCOMPARE(codeOfSkip(scored(sweep, 1)), "none");
        QCOMPARE(scored(sweep, 1).agreement.value().positions, 50);
        QCOMPARE(reference.positionsTold().size(), toldForFive / 5 * 7);
        QCOMPARE(quant.positionsTold().size(), 50);
    }

    void aResumeRefusesAnotherText()
    {
        const ToyModelServer reference({});
        SweepRun sweep;
        Plan plan = qualityPlanFor({&reference});
        plan.promptFile = countingFile(sweep, 2000);
        sweep.run(plan);
        VERIFY_FINISHED(sweep);
        QCOMPARE(countingFile(sweep, 2001), plan.promptFile);
        sweep.resume();
        QVERIFY2(sweep.outcome.error.cause.endsWith("is not the text that the session's quality was scored on."),
                 qPrintable(sweep.outcome.error.cause));
    }

    void aRunThatReplacesASessionKeepsItsPassagesWhenItIsStopped()
    {
        const ToyModelServer reference({});
        const ToyModelServer quant({"toy-Q4_0", 1});
        SweepRun sweep(planFor(reference.spec().url));
        sweep.request.replace = true;
        sweep.onTrial = [](SweepJob& job, const TrialRecord& trial) {
            if (trial.cell.row == "r2")
                job.stop();
        };
        sweep.run(qualityPlanFor({&reference, &quant}));
        const auto kept = loadSession(sweep.request.sessionPath);
        QVERIFY(kept->session.plan().scoresQuality());
        QCOMPARE(kept->session.cell({"r1", 64, Mode::Quality})->passages.size(), 5);
    }

    void qualityCanBeTickedOntoAGridThatHasBeenMeasured()
    {
        const ToyModelServer reference({});
        const ToyModelServer quant({"toy-Q4_0", 1});
        Plan plan = qualityPlanFor({&reference, &quant}, 4096);
        plan.modes = {Mode::Uncached};
        plan.quality = {};
        SweepRun sweep(plan);
        plan.modes << Mode::Quality;
        plan.quality.positions = 10;
        sweep.resume(plan);
        VERIFY_FINISHED(sweep);
        QCOMPARE(sweep.cell(4096).rounds.size(), 1);
        QCOMPARE(scored(sweep, 1, 1024).agreement.value().positions, 10);
        QVERIFY2(sweep.warnings.contains("Quality is scored only up to 1K."), qPrintable(sweep.warnings));
        plan.quality.reference = "Q4_0";
        sweep.resume(plan);
        QVERIFY(sweep.outcome.error.cause.contains("another reference"));
    }

    void theCacheKeepsToItsLimitAndDropsADamagedFile()
    {
        const QTemporaryDir folder;
        const Passage passage{
            .text = QByteArray(1000, 'a'), .ids = {1, 2}, .positions = {{1, 2, {{{3, 4, -1}}, 0.5}, 6, 7}}};
        const PassageCache cache(folder.path(), 3500);
        QList<quint64> names;
        for (int count = 0; count < 3; ++count) {
            names << *cache.keep(passage);
            QFile file(folder.filePath(QString::number(names.last(), 16) + ".passage"));
            QVERIFY(file.open(QIODevice::Append));
            QVERIFY(file.setFileTime(QDateTime::currentDateTime().addSecs(count - 10), QFile::FileModificationTime));
        }
        QCOMPARE(cache.find(names[0]), passage);
        names << *cache.keep(passage);
        QVERIFY(!cache.holds(names[1]));
        QCOMPARE(QDir(folder.path()).entryList(QDir::Files).size(), 3);
        QVERIFY(writeFile(folder.filePath(QString::number(names[0], 16) + ".passage"),
                          serializePassage(passage).chopped(1)));
        QVERIFY(!cache.find(names[0]));
        QVERIFY(!cache.holds(names[0]));
    }
};

TWINBENCH_SUITE(QualityTest)

} // namespace twinbench::test

#include "quality_test.moc"
