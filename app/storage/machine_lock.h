#pragma once

#include "models/common/result.h"

#include <QFile>

namespace twinbench {

/// Says "this machine is measuring" to every Twinbench of this user: the window, the command line, a hardware check
/// and a run over ssh. It holds until the object is destroyed or its process ends, however that ends.
///
/// Several can exist at once, because the command line only warns of another measurement. Whoever must be alone
/// calls `checkAlone` after taking the lock, so that of two that start together at least one sees the other.
class MachineLock {
public:
    /// `holder` is what the others are told: a noun phrase such as "a hardware check in the window".
    explicit MachineLock(const QString& holder);
    ~MachineLock();

    /// Who else is measuring now, as a noun phrase with their process ids. Empty if nobody is.
    QString others() const;
    /// An error that names the other holders, if there are any.
    Result<> checkAlone() const;

private:
    QFile m_file;
};

/// Who is measuring on this machine now, in the words of `MachineLock::others`.
QString machineHolders();
/// An error that names the holders, if there are any. It serves to refuse early; only a lock keeps others out.
Result<> checkMachineIdle();

} // namespace twinbench
