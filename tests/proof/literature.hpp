#pragma once

// The published systems with their roots, and whether boxes hold a root.

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <algorithm>
#include <cmath>

#include "language/read.hpp"
#include "model/problem.hpp"
#include "roots/root.hpp"

namespace rootsweep::testing {

using Point = std::vector<double>;

inline QByteArray literature_file(const QString& name) {
    QFile file("tests/cases/literature/" + name);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

inline Problem literature_problem(const QString& name) {
    return Problem(read_system(literature_file(name + ".eqs").toStdString()));
}

inline std::vector<Point> expected_roots(const QString& name) {
    std::vector<Point> roots;
    for (const auto& root :
         QJsonDocument::fromJson(literature_file("expected.json"))[name]["roots"].toArray()) {
        Point& x = roots.emplace_back();
        for (const auto& coordinate : root.toArray()) x.push_back(coordinate.toVariant().toDouble());
    }
    return roots;
}

inline bool holds(const Box& box, const Point& x, double slack = 0) {
    return std::equal(box.begin(), box.end(), x.begin(), [&](const Bounds& side, double value) {
        const double margin = slack * (1 + std::abs(value));
        return side.low - margin <= value && value <= side.high + margin;
    });
}

inline bool covers(const std::vector<Box>& boxes, const Point& x, double slack = 0) {
    return std::any_of(boxes.begin(), boxes.end(), [&](const Box& box) { return holds(box, x, slack); });
}

}  // namespace rootsweep::testing
