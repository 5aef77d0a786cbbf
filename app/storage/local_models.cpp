#include "app/storage/local_models.h"

#include "app/platform/paths.h"
#include "app/settings/settings.h"
#include "app/storage/model_files.h"
#include "models/plan/default_plan.h"

#include <QDir>
#include <QRegularExpression>
#include <QSet>

namespace twinbench {
namespace {

bool generatesText(const ModelFiles& files)
{
    // Encoders, embedding and speech models, and drafters, which run only beside the model that they draft for.
    static const QRegularExpression otherGguf(
        "^clip$|bert|^t5encoder$|-embed|tts$|^wavtokenizer|^dflash|^eagle3|^gemma4[-_]assistant$");
    static const QRegularExpression generative("ForCausalLM|LMHeadModel|ForConditionalGeneration");
    static const QRegularExpression encoderDecoder("^(Whisper|T5|Bart)");
    if (files.isGguf)
        return !files.isOnlyDraftHead && !otherGguf.match(files.architecture).hasMatch();
    return generative.match(files.architecture).hasMatch() && !encoderDecoder.match(files.architecture).hasMatch();
}

void collectModels(const QString& folder, int depth, QSet<QString>& seen, QList<LocalModel>& models)
{
    static const QRegularExpression laterPart(R"(-(?!00001)\d{5}-of-\d{5}\.gguf$)");
    constexpr int deepest = 6;
    const auto isNew = [&](const QFileInfo& entry) {
        const qsizetype before = seen.size();
        seen << entry.canonicalFilePath();
        return seen.size() > before;
    };
    if (depth > deepest || !isNew(QFileInfo(folder)))
        return;
    for (const QFileInfo& entry : QDir(folder).entryInfoList(QDir::AllEntries | QDir::NoDotAndDotDot, QDir::Name)) {
        std::optional<LocalModel> model;
        if (entry.isDir() && entry.fileName() != "blobs")
            collectModels(entry.filePath(), depth + 1, seen, models);
        else if (entry.fileName() == "config.json")
            model = describeLocalModel(folder);
        else if (entry.suffix().toLower() == "gguf" && !laterPart.match(entry.fileName()).hasMatch() && isNew(entry))
            model = describeLocalModel(entry.filePath());
        if (model)
            models << *model;
    }
}

} // namespace

QStringList modelFolders()
{
    if (qEnvironmentVariableIsSet("TWINBENCH_MODEL_FOLDERS"))
        return qEnvironmentVariable("TWINBENCH_MODEL_FOLDERS").split(':', Qt::SkipEmptyParts);
    QStringList folders = Settings().get(setting::modelFolders);
    for (const char* usual : {"/models", "/Models", "/.lmstudio/models", "/.cache/lm-studio/models",
                              "/Library/Caches/llama.cpp", "/.cache/llama.cpp"})
        folders << QDir::homePath() + usual;
    return folders << hubCacheFolder();
}

QList<LocalModel> findLocalModels(const QStringList& folders)
{
    QSet<QString> seen;
    QList<LocalModel> models;
    for (const QString& folder : folders)
        collectModels(QDir(folder).absolutePath(), 0, seen, models);
    return models;
}

std::optional<LocalModel> describeLocalModel(const QString& path)
{
    const auto files = inspectModel(path);
    if (!files || !generatesText(*files))
        return std::nullopt;
    return LocalModel{files->info, files->isGguf ? llamaServerName : mlxServerName};
}

} // namespace twinbench
