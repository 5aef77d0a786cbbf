#pragma once

#include "models/display/bar_spec.h"
#include "models/figures/figure_grid.h"

namespace twinbench {

/// What a figure shows, ready to be drawn.
using Picture = std::variant<ChartSpec, BarSpec, FigureGrid>;

template <class Form>
Result<Picture> asPicture(Result<Form> form)
{
    return form ? Result<Picture>(std::move(*form)) : form.error();
}

/// The figure of these rows, whatever rows it names itself. An error says why there is nothing to draw.
Result<Picture> pictureOf(const SourceRows& rows, const Figure& figure);

struct PictureHeadings {
    QString title;
    QString subtitle;
    QString credit;
};

PictureHeadings headingsOf(const Picture& picture);

} // namespace twinbench
