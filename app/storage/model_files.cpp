#include "app/storage/model_files.h"

#include "app/platform/paths.h"
#include "app/storage/files.h"
#include "models/common/json.h"
#include "models/common/text.h"
#include "models/weights/gguf.h"
#include "models/weights/mlx_quant.h"
#include "models/weights/reference_gguf.h"

#include <QCryptographicHash>
#include <QDir>
#include <QRegularExpression>
#include <QSaveFile>

namespace twinbench {
namespace {

Json jsonFile(const QString& path)
{
    const auto bytes = readFile(path, 16 << 20);
    return bytes ? parseJson(*bytes) : Json();
}

QStringList partsOf(const QString& path)
{
    static const QRegularExpression split(R"(-\d{5}(-of-(\d{5})\.gguf)$)");
    const auto match = split.match(path);
    QStringList parts;
    for (int part = 1; part <= match.captured(2).toInt(); ++part)
        parts << path.left(match.capturedStart() + 1) + QString::number(part).rightJustified(5, '0') +
                     match.captured(1);
    return parts.isEmpty() ? QStringList{path} : parts;
}

Result<ModelFiles> inspectGguf(const QString& path)
{
    const QStringList parts = partsOf(path);
    QFile file(parts.first());
    if (const auto opened = openToRead(file); !opened)
        return opened.error();
    const auto header = readGgufHeader(file);
    if (!header)
        return aboutFile(path, header.error());
    TensorCounts tensors = header->tensors;
    for (const QString& part : parts.mid(1)) {
        QFile further(part);
        if (const auto more = further.open(QIODevice::ReadOnly) ? readGgufHeader(further) : Error())
            tensors += more->tensors;
    }
    ModelFiles files{
        {path, bestLabel(header->label, path), std::nullopt, header->contextLength}, parts, true, header->architecture};
    files.info.shape = shapeFromGguf(header->architecture, header->numbers, tensors);
    if (const double blocks = header->numbers.value(header->architecture + ".block_count").value(0);
        blocks >= 1 && blocks < 100'000)
        files.layers = static_cast<int>(blocks) + 1;
    files.isOnlyDraftHead = tensors.all > 0 && !tensors.hasFirstLayer &&
                            header->numbers.value(header->architecture + ".nextn_predict_layers").value(0) > 0;
    return files;
}

/// mlx-lm loads only the files that begin with "model". Some folders hold the same weights again, for another loader.
QStringList weightsIn(const QDir& folder)
{
    QStringList names = folder.entryList({"model*.safetensors"}, QDir::Files, QDir::Name);
    if (names.isEmpty())
        names = folder.entryList({"*.safetensors"}, QDir::Files, QDir::Name);
    for (QString& name : names)
        name = folder.filePath(name);
    return names;
}

Result<ModelFiles> inspectFolder(const QString& path)
{
    const QDir folder(path);
    const Json config = jsonFile(folder.filePath("config.json"));
    const QString quant = quantOfConfig(config, jsonFile(folder.filePath("model.safetensors.index.json")));
    ModelFiles files{{path, bestLabel({{}, quant}, path)}, weightsIn(folder)};
    if (!config.is_object() || files.weights.isEmpty())
        return Error{text("%1 holds no config.json with safetensors weights.", path),
                     "Name a GGUF file or an MLX model's folder."};
    files.architecture = textsAt(config, "architectures").value(0);
    files.info.shape = shapeFromConfig(config);
    for (const char* key : {"max_position_embeddings", "text_config.max_position_embeddings", "n_positions"})
        files.info.contextLimit = files.info.contextLimit ? files.info.contextLimit : countAt(config, key);
    for (const Json& source :
         {config, jsonAt(config, "text_config"), jsonFile(folder.filePath("generation_config.json"))}) {
        for (const Json& id : jsonAt(source, "eos_token_id")) {
            if (const auto token = countAt(id, {}); token && !files.eosTokens.contains(*token))
                files.eosTokens << *token;
        }
    }
    return files;
}

} // namespace

Result<ModelFiles> inspectModel(const QString& path)
{
    auto files = QFileInfo(path).isDir() ? inspectFolder(path) : inspectGguf(path);
    if (!files)
        return files;
    files->info.bytes = 0;
    for (const QString& part : std::as_const(files->weights)) {
        if (!QFileInfo::exists(part))
            return Error{text("%1 is missing.", part), "Download all parts of the model."};
        *files->info.bytes += QFileInfo(part).size();
    }
    return files;
}

Result<ModelShape> readModelShape(const QString& path)
{
    ModelShape shape;
    if (QFileInfo(path).isDir() || path.endsWith(".json", Qt::CaseInsensitive)) {
        const auto bytes = readFile(QFileInfo(path).isDir() ? path + "/config.json" : path, 16 << 20);
        if (!bytes)
            return bytes.error();
        shape = shapeFromConfig(parseJson(*bytes));
    } else if (const auto files = inspectGguf(path)) {
        shape = files->info.shape;
    } else {
        return files.error();
    }
    if (!shape.kvBytesPerToken)
        return Error{text("%1 does not describe a model's layers in a way that Twinbench understands.", path),
                     "Name the model's config.json or GGUF file, or go without the architecture."};
    return shape;
}

QString sampledDigest(const QStringList& weights)
{
    constexpr qint64 sample = 256 << 10;
    QCryptographicHash hash(QCryptographicHash::Sha256);
    for (const QString& path : weights) {
        QFile file(path);
        if (!file.open(QIODevice::ReadOnly))
            return {};
        hash.addData(QByteArray::number(file.size()) + file.read(sample));
        file.seek(std::max<qint64>(0, file.size() - sample));
        hash.addData(file.read(sample));
        // The digest of a part would pass for that of other weights.
        if (file.error() != QFile::NoError)
            return {};
    }
    return weights.isEmpty() ? QString() : "sampled:" + hash.result().toHex().left(32);
}

QString hubCacheFolder()
{
    const QString cache = qEnvironmentVariable("XDG_CACHE_HOME", QDir::homePath() + "/.cache");
    return qEnvironmentVariable("HF_HUB_CACHE", qEnvironmentVariable("HF_HOME", cache + "/huggingface") + "/hub");
}

QString hubSnapshot(const QString& id)
{
    const QString repository = hubCacheFolder() + "/models--" + QString(id).replace('/', "--");
    const auto revision = readFile(repository + "/refs/main", 1 << 20);
    const QString snapshot = revision ? repository + "/snapshots/" + QString::fromUtf8(revision->trimmed()) : QString();
    return QFileInfo(snapshot).isDir() ? snapshot : QString();
}

QString referenceModelPath(const ReferenceModel& model)
{
    return text("%1/models/reference-v%2-%3-%4.gguf", cacheFolder(), referenceRevision, nameOf(model.size),
                nameOf(model.quant));
}

std::optional<WriteNotice> noticeOfWriting(const ReferenceModel& model)
{
    constexpr qint64 largeBytes = 100'000'000;
    const QString path = referenceModelPath(model);
    if (inspectModel(path))
        return std::nullopt;
    const qint64 bytes = referenceFileBytes(model);
    return WriteNotice{text("Writing the reference model (%1)", sizeText(bytes)),
                       text("Writing the reference model (%1) to %2. It is kept for next time, and is safe to delete.",
                            sizeText(bytes), path),
                       bytes >= largeBytes};
}

Result<> ensureReferenceModel(const ReferenceModel& model, const std::atomic_bool& cancelled)
{
    const QString path = referenceModelPath(model);
    if (inspectModel(path))
        return {};
    QDir().mkpath(QFileInfo(path).path());
    QSaveFile file(path);
    const auto sink = [&](const QByteArray& bytes) { return !cancelled && file.write(bytes) == bytes.size(); };
    if (file.open(QIODevice::WriteOnly) && writeReferenceGguf(model, sink) && commitWhole(file))
        return {};
    return Error{text("Cannot write the reference model to %1: %2.", path, file.errorString()),
                 "Free some disk space, or set TWINBENCH_HOME to another folder."};
}

} // namespace twinbench
