#pragma once

#include <QString>
#include <QTest>

#include "language/fingerprint.hpp"
#include "language/read.hpp"

namespace rootsweep::testing {

inline QString meaning(std::string_view text, const ReadOptions& options = {}) {
    try {
        return QString::fromStdString(fingerprint(read_system(text, options)));
    } catch (const TextError& error) {
        QTest::qFail(error.what(), __FILE__, __LINE__);
        return {};
    }
}

/// The report, or nothing when the text is read.
inline QString error_of(std::string_view text, const ReadOptions& options = {}) {
    try {
        read_system(text, options);
        return {};
    } catch (const TextError& error) {
        return error.what();
    }
}

inline std::vector<double> evaluate(const System& system, const std::vector<NodeId>& nodes,
                                    const std::vector<double>& unknowns) {
    std::vector<double> parameters;
    for (const Parameter& parameter : system.parameters) parameters.push_back(parameter.value.value);
    const Tape tape = make_tape(system.graph, nodes);
    Evaluator evaluator(tape);
    const std::span<const double> values = evaluator(unknowns, parameters);
    return {values.begin(), values.end()};
}

inline std::vector<double> residuals(const System& system, const std::vector<double>& unknowns) {
    std::vector<NodeId> nodes;
    for (const Equation& equation : system.equations) nodes.push_back(equation.residual);
    return evaluate(system, nodes, unknowns);
}

}  // namespace rootsweep::testing

#define VERIFY_CONTAINS(text, part) \
    QVERIFY2(QString(text).contains(part), qPrintable(QString(text).left(600)))
