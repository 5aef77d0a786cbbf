#pragma once

#include "app/desktop/workbench/desk.h"

namespace twinbench {

/// The draft plan: the first one, the remembered one, new ones, and plan files.
class PlanController : public QObject {
    Q_OBJECT

public:
    explicit PlanController(Desk desk);

    /// Until the analyst touches the first plan, it turns to their own smallest model once that is known.
    void offerOwnModel();
    bool open(const QString& path);
    void show(const QString& label, const Plan& plan, bool fromFile);

signals:
    void saved(const QString& path);

private:
    void remember();
    void save();

    Desk m_desk;
    Plan m_remembered;
    bool m_untouched = false;
};

} // namespace twinbench
