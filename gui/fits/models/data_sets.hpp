#pragma once

#include <QPointF>
#include <QStringList>

#include <complex>
#include <memory>

#include "gui/fits/models/state_courses.hpp"
#include "minima/minimum.hpp"
#include "model/problem.hpp"
#include "report/data_reader.hpp"

namespace rootsweep::gui {

/// The points of one `fit` line in one group, with the model. A real fit has no imaginary parts.
struct DataSet {
    struct Point {
        double x = 0;
        std::complex<double> data;
        std::complex<double> model;
        double sigma = 1;
        std::uint64_t number = 0;  ///< As `omit` counts. 0 for a value in the text.
        bool isChosen = true;      ///< By the conditions on the data.
    };
    struct Sample {
        double x = 0;
        std::complex<double> model;
        std::complex<double> band;  ///< How far the 95% band reaches to each side of either part.
    };
    /// One term of a sum, standing on the baseline.
    struct Term {
        QString name;
        std::vector<QPointF> curve;
        bool isBaseline = false;
    };

    QString name;
    QString title;       ///< Of its values.
    QString experiment;  ///< Its name without its line's.
    std::size_t line = 0;
    int table = no_table;
    int slot = 0;  ///< Of its colour and its marker.
    bool isComplex = false;
    bool hasSigma = false;
    bool statesNoise = false;
    bool isWeighted = false;
    bool isLikelihood = false;  ///< Of a `loglik` line: its data are each row's term, and it has no model.
    bool isThinned = false;     ///< It has evenly spaced rows of very long data.
    std::vector<Point> points;
    std::vector<Sample>
        curve;  ///< Empty if the model depends on more than x, and so has values at the points alone.
    std::vector<Term> terms;
};

/// Which parts of a fit are drawn.
struct DataChoice {
    int line = 0;        ///< From 1 among the `lines`; 0 for all.
    std::string across;  ///< A column's name, `rowNumber`, or empty for the first that the model uses.
    /// The minimum of each group that is drawn, by the group's position. A single fit is group 0.
    std::vector<std::pair<int, std::optional<Minimum>>> fits;

    static constexpr auto rowNumber = "row number";
};

/// All that the plots of a fit draw. Immutable.
struct FitPicture {
    FitPicture(Problem fitted, PointTables read, const DataChoice& choice);

    Problem problem;
    PointTables tables;
    std::vector<DataSet> sets;
    QStringList lines;    ///< The left sides of those that have data. A complex one counts once.
    QStringList columns;  ///< What may run across.
    QString across;
    QString xTitle;
    StateCourses states;  ///< Of a model in time, at the first of the chosen fits.

    bool isComplex() const { return !sets.empty() && std::ranges::all_of(sets, &DataSet::isComplex); }
    bool hasResiduals() const { return !std::ranges::any_of(sets, &DataSet::isLikelihood); }
    /// Whether the places of its points span decades, with most of them in the lowest.
    bool suitsLogAxis() const;
};

}  // namespace rootsweep::gui
