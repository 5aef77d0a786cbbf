// Seeds: tests/fixtures/gguf

#include "models/common/json.h"
#include "models/weights/gguf.h"

#include <QBuffer>

using namespace twinbench;

/// Reads the bytes as each source of an architecture: a GGUF header, a config.json and Ollama's model_info.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size)
{
    QByteArray bytes(reinterpret_cast<const char*>(data), static_cast<qsizetype>(size));
    QBuffer file(&bytes);
    const auto header = file.open(QIODevice::ReadOnly) ? readGgufHeader(file) : Error();
    const Json json = parseJson(bytes);
    for (const ModelShape& shape :
         {header ? shapeFromGguf(header->architecture, header->numbers, header->tensors) : ModelShape(),
          shapeFromConfig(json), shapeFromModelInfo(json)}) {
        for (const auto& count :
             {shape.parameters, shape.activeParameters, shape.kvBytesPerToken, shape.attentionOps}) {
            if (count && (*count < 0 || *count > 1LL << 42))
                qFatal("A shape has a count that a session cannot store.");
        }
    }
    return 0;
}
