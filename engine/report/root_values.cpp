#include "report/root_values.hpp"

#include <cmath>

#include "arithmetic/interval_evaluator.hpp"
#include "model/print.hpp"
#include "report/view.hpp"

namespace rootsweep {

using Column = ResultTable::Column;

std::vector<ListPart> parts_of(const std::vector<Unknown>& unknowns) {
    std::vector<ListPart> parts;
    parts.reserve(unknowns.size());
    for (const Unknown& unknown : unknowns) parts.push_back({unknown.name, unknown.part});
    return parts;
}

std::vector<std::string> value_names(const System& system) {
    std::vector<std::string> names = coordinate_names(system);
    std::ranges::move(ResultTable{0, {shown_column(system, {})}}.titles(), back_inserter(names));
    for (const Constant& constant : system.constants) {
        if (system.unfolded && !system.graph.is_constant(constant.value))
            names.push_back(part_name(system.listed()[constant.unknown]));
    }
    return names;
}

std::vector<std::string> listed_names(const System& system) {
    return coordinate_names(system.unfolded ? *system.unfolded : system);
}

RootValues::RootValues(const Problem& given, double tolerance)
    : problem(given),
      shown(given, tolerance),
      sources(given.system().listed().size()),
      parameters_(given.parameter_values().begin(), given.parameter_values().end()),
      in_doubles_(given.constants()) {
    const System& system = problem.system();
    if (system.unfolded) {
        constexpr Bits enough_for_doubles = 256;
        IntervalEvaluator precise(problem.constants(), problem.parameters(), enough_for_doubles,
                                  EdgeRule::assume_equal);
        precise.evaluate(Box());
        for (std::size_t k = 0; k < precise.size(); ++k) {
            const DecoratedInterval& value = precise[k];
            constants_.push_back(value.empty           ? NAN
                                 : value.may_be_zero() ? 0
                                                       : value.range.middle().to_double());
            enclosures_.push_back(value.range.bounds());
            sources[system.constants[k].unknown] = -1;
            if (!system.graph.is_constant(system.constants[k].value)) following_.push_back(k);
        }
    }
    for (int position = 0; int& source : sources) source = source < 0 ? source : position++;
}

void RootValues::set_parameters(std::span<const int> varied, std::span<const double> values,
                                bool as_decimals) {
    if (!problem.system().shown.empty()) shown.set_parameters(varied, values, as_decimals);
    if (following_.empty()) return;
    for (std::size_t k = 0; k < varied.size(); ++k) parameters_[varied[k]] = values[k];
    const std::span<const double> all = in_doubles_({}, parameters_);
    for (const std::size_t k : following_) enclosures_[k] = {constants_[k] = all[k], all[k]};
}

Cell RootValues::listed(Cell cell) const {
    const std::span<const double> own = numbers_in(cell);
    if (constants_.empty() || own.empty()) return cell;
    const Numbers* const given = std::get_if<Numbers>(&cell);
    const bool is_box = given != nullptr && given->width == 2;
    Numbers all{{}, is_box ? given->width : 0};
    for (std::size_t constant = 0; const int source : sources) {
        if (!is_box) {
            all.values.push_back(source < 0 ? constants_[constant++] : own[source]);
            continue;
        }
        const std::size_t at = source < 0 ? constant++ : 2 * static_cast<std::size_t>(source);
        all.values.push_back(source < 0 ? enclosures_[at].low : own[at]);
        all.values.push_back(source < 0 ? enclosures_[at].high : own[at + 1]);
    }
    return all;
}

std::span<const double> RootValues::joined(std::span<const double> x, std::span<const double> others) {
    values_.assign(x.begin(), x.begin() + problem.unknown_count());
    values_.insert(values_.end(), others.begin(), others.end());
    for (const std::size_t k : following_) values_.push_back(constants_[k]);
    return values_;
}

Column listed_column(const SharedValues& values, std::string name, Reader read, Format format) {
    std::vector<ListPart> parts = parts_of(values->problem.system().listed());
    if (std::ssize(parts) > values->problem.unknown_count())
        read = [values, read](std::size_t row) { return values->listed(read(row)); };
    return {std::move(name), std::move(read), std::move(format), std::move(parts)};
}

Column errors_column(const SharedValues& values, const Reader& read) {
    Column column = listed_column(values, "errors", {});
    column.read = [values, read](std::size_t row) {
        const Cell cell = read(row);
        const std::span<const double> own = numbers_in(cell);
        if (own.empty()) return Cell();
        Numbers all;
        for (const int source : values->sources) all.values.push_back(source < 0 ? 0 : own[source]);
        return Cell(std::move(all));
    };
    return column;
}

Column shown_column(const System& system, Reader read, Format format) {
    std::vector<ListPart> parts;
    for (const Shown& shown : system.shown) {
        parts.push_back({shown.name, shown.imaginary == no_node ? Part::whole : Part::real});
        if (shown.imaginary != no_node) parts.push_back({shown.name, Part::imaginary});
    }
    if (parts.empty()) read = [](std::size_t) { return Cell(); };
    return {"show", std::move(read), std::move(format), std::move(parts), true};
}

Column parameters_column(const System& system, std::span<const int> varied, Reader read) {
    std::vector<ListPart> parts;
    for (const int position : varied) parts.push_back({system.parameters[position].name});
    return {.name = "values", .read = std::move(read), .parts = std::move(parts)};
}

ResultTable point_table(const Problem& problem, std::size_t size, Reader x, const std::vector<int>& varied,
                        const Reader& parameters) {
    const System& system = problem.system();
    const auto values = std::make_shared<RootValues>(problem);
    if (!varied.empty()) {
        x = [values, x, varied, parameters](std::size_t row) {
            values->set_parameters(varied, numbers_in(parameters(row)));
            return x(row);
        };
    }
    const auto shown = [values, x](std::size_t row) { return values->shown.at(numbers_in(x(row))); };
    // The placed states of a boundary-value problem are only for the `show` values.
    const Reader own = !system.boundary ? x : [x, count = system.unknowns.size()](std::size_t row) {
        const Cell cell = x(row);
        return Cell(Numbers{{numbers_in(cell).begin(), numbers_in(cell).begin() + count}});
    };
    return {size,
            {listed_column(values, "x", own),
             {.name = "x/solved", .read = own, .parts = parts_of(system.unknowns)},
             shown_column(system, shown),
             parameters_column(system, varied, parameters)}};
}

}  // namespace rootsweep
