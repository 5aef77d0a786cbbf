#pragma once

#include "models/editor/shown_figure.h"

#include <QWidget>

class QAbstractButton;
class QComboBox;
class QLabel;
class QMenu;

namespace twinbench {

class PictureView;
class Segments;

/// The one large figure of the Sweep page, under the choice of its form, Copy and Save.
class FigurePane : public QWidget {
    Q_OBJECT

public:
    FigurePane(ShownFigure& figure, SweepSelection& selection);

    /// For the page's own entries at the end of the More menu.
    void setFurtherActions(const QList<QAction*>& actions) { m_furtherActions = actions; }
    void refresh();
    bool hasPicture() const;
    void copyPicture();
    void savePicture();

signals:
    void commandRequested();

private:
    void addCommands();
    void takeChoices();
    void showChoicesOf(const ShownFigure::Form& form);
    void fillMoreMenu();
    void addPanelsMenu(const ShownFigure::Form& form);
    void addKeptMenu();
    void editTitles();

    ShownFigure& m_figure;
    SweepSelection& m_selection;
    QComboBox* m_form;
    QComboBox* m_against;
    QComboBox* m_tier;
    Segments* m_shape;
    QAbstractButton* m_showAll;
    QMenu* m_more;
    PictureView* m_picture;
    QLabel* m_problem;
    QAction* m_copy = nullptr;
    QAction* m_save = nullptr;
    QAction* m_titles = nullptr;
    QAction* m_command = nullptr;
    QList<QAction*> m_furtherActions;
};

} // namespace twinbench
