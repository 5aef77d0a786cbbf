#include "models/editor/setup_variants.h"

#include "models/common/text.h"
#include "models/plan/variations.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

/// An argument with commas, and the flag that it is the value of.
struct ListedValues {
    qsizetype index = 0;
    QString flag;
    QStringList values;

    bool takesOneValue() const
    {
        static const QStringList flags =
            QString("-b --batch-size -ub --ubatch-size -t --threads -tb --threads-batch -c --ctx-size -np --parallel "
                    "-ngl --gpu-layers --n-gpu-layers -fa --flash-attn -ctk --cache-type-k -ctv --cache-type-v "
                    "-ncmoe --n-cpu-moe -sm --split-mode --cache-ram --cache-reuse --ctx-checkpoints --poll --draft "
                    "--draft-max --draft-min --draft-p-min --prefill-step-size --num-draft-tokens --kv-bits "
                    "--max-num-seqs --max-num-batched-tokens --max-model-len --tensor-parallel-size --kv-cache-dtype")
                .split(' ');
        return flags.contains(flag);
    }
};

QList<ListedValues> listsIn(const QStringList& arguments)
{
    QList<ListedValues> lists;
    for (qsizetype index = 0; index < arguments.size(); ++index) {
        const QString& word = arguments[index];
        const bool isJoined = word.startsWith("--") && word.contains('=');
        const QString flag = isJoined ? word.section('=', 0, 0) : arguments.value(index - 1);
        QStringList values = (isJoined ? word.section('=', 1) : word).split(',', Qt::SkipEmptyParts);
        values.removeDuplicates();
        if (flag.startsWith('-') && word.contains(',') && !values.isEmpty())
            lists << ListedValues{index, flag, values};
    }
    return lists;
}

} // namespace

Result<QList<Setup>> variantsOf(const Setup& setup)
{
    Variations variations;
    for (const ListedValues& list : listsIn(setup.args)) {
        if (!list.takesOneValue())
            continue;
        if (setup.args[list.index].endsWith(','))
            return Error{text("The values after %1 end in a comma.", list.flag), "Write them without spaces: 128,256."};
        variations << VariedSetting{.names = {list.flag}, .values = list.values};
    }
    return combinationsOf(setup, variations);
}

QString listedValuesNote(const QStringList& arguments)
{
    static const QRegularExpression number(R"(^\d+$)");
    static const QStringList listFlags{"-ts", "--tensor-split"};
    const auto variants = variantsOf({.args = arguments});
    if (!variants)
        return variants.error().message();
    QStringList sentences;
    if (variants->size() > 1)
        sentences << text("This makes %1 rows, one for each value listed.", variants->size());
    for (const ListedValues& list : listsIn(arguments)) {
        if (!list.takesOneValue() && !listFlags.contains(list.flag) && list.values.first().contains(number))
            sentences << text("The list after %1 goes to the server as it stands. To compare its values, add a setup "
                              "for each.",
                              oneLine(list.flag, 40));
    }
    return sentences.join(' ');
}

} // namespace twinbench
