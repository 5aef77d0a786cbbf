#pragma once

#include "app/desktop/workbench/window_context.h"

namespace twinbench {

/// Looks after the draft plan: restores it at the start, remembers its edits, starts new ones, and opens and saves plan
/// files.
class PlanController : public QObject {
    Q_OBJECT

public:
    explicit PlanController(WindowContext context);

    /// On the very first launch, replaces the default plan by one for the analyst's smallest model, unless they have
    /// already edited or run it.
    void offerOwnModel();
    bool open(const QString& path);
    void show(const QString& label, const Plan& plan, bool fromFile);
    /// Shows a new plan, and asks for its models if it has none.
    void start(const Plan& plan);

signals:
    void saved(const QString& path);

private:
    void remember();
    void save();

    WindowContext m_context;
    Plan m_remembered;
    bool m_untouched = false;
};

} // namespace twinbench
