#include "models/health/readings/process_names.h"

#include <QRegularExpression>

namespace twinbench {

bool isInterpreter(const QString& name)
{
    return name.startsWith("python", Qt::CaseInsensitive);
}

QString scriptName(const QString& name, const QStringList& commandLine)
{
    static const QRegularExpression plainName(R"(^[\w.-]{1,60}$)");
    bool pastInterpreter = false;
    for (const QString& word : commandLine) {
        const QString file = word.section('/', -1);
        if (!pastInterpreter)
            pastInterpreter = isInterpreter(file);
        else if (word == "-" || (word.startsWith('-') && word.endsWith('c')))
            break;
        else if (!word.startsWith('-'))
            return file.contains(plainName) ? file : name;
    }
    return name;
}

bool isInferenceServer(const QString& name)
{
    static const QRegularExpression known(
        R"(^(llama-(server|swap)|llama_cpp|llamafile|ollama|mlx_lm|mlx_vlm|o?mlx-|omlx|)"
        R"(lm.?studio|llmster|rapid.mlx|vllm|sglang|exo$|koboldcpp|splash$|zinc$))",
        QRegularExpression::CaseInsensitiveOption);
    return name.contains(known);
}

} // namespace twinbench
