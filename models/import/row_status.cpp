#include "models/import/row_status.h"

#include "models/input/typed_numbers.h"

#include <QRegularExpression>

namespace twinbench {

RowStatus statusIn(const QString& key, const QString& cell)
{
    constexpr auto anyCase = QRegularExpression::CaseInsensitiveOption;
    static const QRegularExpression yes("^(1|true|yes|y)$", anyCase);
    static const QRegularExpression no("^(0|false|no|n|none)$", anyCase);
    static const QRegularExpression good(
        "^\\W*(ok|success|succeeded|complete|done|finished|pass|accepted|valid|20\\d$)|^[✅✓✔]", anyCase);
    static const QRegularExpression failure(
        "^\\W*(excluded|skip|fail|err|oom|out.of.memory|time.?d?.?out|crash|cancel|abort|interrupt|(user.?)?stopped|"
        "killed|"
        "running|pending|in.progress|incomplete|partial|invalid|warm.?up|[45]\\d\\d$)|^[❌✗✘]",
        anyCase);
    static const QStringList badIfTrue{"cancelled", "canceled", "aborted", "warmup", "is_warmup"};
    if (isBlankCell(cell))
        return RowStatus::Good;
    // A number under "error" is more likely a standard error.
    if (key == "error")
        return cell.contains(no) || cell.contains(good) || (readNumber(cell) && !readCount(cell)) || cell == "0.0"
                   ? RowStatus::Good
                   : RowStatus::Failed;
    // "warmup" can also count the runs that came before this one.
    if (badIfTrue.contains(key))
        return cell.contains(yes) && !(key == "warmup" && cell == "1") ? RowStatus::Failed : RowStatus::Good;
    if (key == "success" || key == "ok")
        return cell.contains(no) || cell.contains(failure) ? RowStatus::Failed : RowStatus::Good;
    if (cell.contains(failure))
        return RowStatus::Failed;
    return key != "status" || cell.contains(good) ? RowStatus::Good : RowStatus::Unknown;
}

} // namespace twinbench
