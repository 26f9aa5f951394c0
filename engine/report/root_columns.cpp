#include "report/root_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/csv.hpp"
#include "report/point_csv.hpp"
#include "roots/digits.hpp"
#include "sweep/options.hpp"

namespace rootsweep {
namespace {

std::string percent_text(double share) {
    if (share > 0 && share < 1e-4) return fmt::format("{:.2g}%", 100 * share);
    return fmt::format("{:.2f}%", 100 * share);
}

/// Its cell is empty where the root has no linearisation.
template <class Text>
RootColumns::Column spectrum_column(const Problem& problem, const char* title, Text text) {
    return {title, RootColumns::Kind::added, [problem, text](const Root& root) {
                const bool fits = std::ssize(root.x) == problem.unknown_count();
                const std::optional<Spectrum> spectrum = fits ? spectrum_of(problem, root) : std::nullopt;
                return spectrum ? std::string(std::invoke(text, *spectrum)) : std::string();
            }};
}

RootColumns::Column stability_column(const Problem& problem, RootColumns::Style style) {
    if (style == RootColumns::Style::exact)
        return spectrum_column(problem, "stability",
                               [](const Spectrum& found) { return name_of(found.stability); });
    RootColumns::Column column = spectrum_column(problem, "stability", &Spectrum::description);
    column.text = [problem, described = column.text](const Root& root) {
        std::string text = described(root);
        if (!text.empty() || std::ssize(root.x) != problem.unknown_count()) return text;
        return fmt::format("none: {}", phrase_of(why_no_stability(problem, root)));
    };
    return column;
}

}  // namespace

/// A root's coordinates and `show` values as numbers and as text. Those that take high precision are worked
/// out once a row, not once a cell.
class RootColumns::Values {
public:
    int reading_digits = 10;
    bool has_every_digit = false;

    Values(Problem problem, Style style, int digits)
        : problem_(std::move(problem)), style_(style), digits_(digits) {}

    /// For `Kind::shown`, each value has two positions: its real part, then its imaginary part.
    double number(const Root& root, Kind kind, std::size_t position) {
        // A kept run's roots come from a file, and need not fit the problem.
        if (std::ssize(root.x) != problem_.unknown_count()) return std::numeric_limits<double>::quiet_NaN();
        if (kind == Kind::unknown) return root.x[position];
        turn_to(root);
        if (shown_.empty()) shown_ = shown_values(problem_, root);
        return position % 2 == 0 ? shown_[position / 2].real() : shown_[position / 2].imag();
    }

    std::string text(const Root& root, Kind kind, std::size_t position) {
        if (kind == Kind::unknown && digits_ > 0) {
            turn_to(root);
            if (refined_.empty()) refined_ = root_digits(problem_, root, digits_);
            return refined_[position];
        }
        const double value = number(root, kind, position);
        return style_ == Style::exact || (has_every_digit && !std::isnan(value))
                   ? exact_text(value)
                   : rounded_text(value, reading_digits);
    }

private:
    void turn_to(const Root& root) {
        // Two roots may round to the same doubles.
        if (root.x == current_ && root.precise == current_precise_) return;
        current_ = root.x;
        current_precise_ = root.precise;
        shown_.clear();
        refined_.clear();
    }

    Problem problem_;
    Style style_;
    int digits_;
    std::vector<double> current_;
    std::shared_ptr<const PreciseRoot> current_precise_;
    std::vector<std::complex<double>> shown_;
    std::vector<std::string> refined_;
};

std::string complex_text(const std::string& real, const std::string& imaginary) {
    if (real == "undefined" || imaginary == "undefined") return "undefined";
    const bool negative = imaginary.starts_with('-');
    return fmt::format("{} {} {}i", real, negative ? '-' : '+', imaginary.substr(negative ? 1 : 0));
}

std::string status_text(const Root& root) {
    std::string text(name_of(root.status));
    if (root.status == Status::singular) {
        text += root.multiplicity ? fmt::format(" (multiplicity {})", *root.multiplicity)
                                  : fmt::format(" (rank {})", root.rank);
    }
    if (root.rests_on_estimate) text += " (an integral is only estimated)";
    return root.on_boundary ? text + ", on the boundary" : text;
}

std::string explain_status(const Root& root) {
    if (root.undecided_edge)
        return "Exactly one root is here, but it is too close to an edge of the box, or of a condition, to "
               "tell on which side it lies.";
    std::string text;
    switch (root.status) {
        case Status::certified:
            text = "Proved: an interval test in rigorous arithmetic shows that exactly one root is here.";
            break;
        case Status::singular:
            text =
                "A multiple root, as far as high precision can tell. Its Jacobian is singular, so no test "
                "can "
                "prove it, and a small change to the equations may split or remove it.";
            break;
        case Status::unverified:
            if (root.rests_on_estimate) {
                text =
                    "The equations hold here to working precision, but an integral could only be estimated: "
                    "it has an infinite end, or an end where its integrand or a derivative has no bound.";
                break;
            }
            text =
                "The equations hold here to working precision, but no interval test applies, as on a kink or "
                "at the edge of the domain.";
            break;
    }
    return root.on_boundary ? text + " It touches the edge of the search box." : text;
}

RootColumns::RootColumns(const Problem& problem, std::uint64_t uniform_starts, Style style, int digits)
    : values_(std::make_shared<Values>(problem, style, digits)) {
    const System& system = problem.system();
    for (std::size_t position = 0; position < system.unknowns.size(); ++position) {
        const Unknown& unknown = system.unknowns[position];
        if (unknown.part != Part::imaginary)
            add_quantity(unknown.name, Kind::unknown, position, unknown.part == Part::real, style);
    }
    for (std::size_t position = 0; position < system.shown.size(); ++position) {
        const Shown& shown = system.shown[position];
        add_quantity(shown.name, Kind::shown, 2 * position, shown.imaginary != no_node, style);
    }

    const auto add_figure = [&](const char* title, Kind kind,
                                const std::function<double(const Root&)>& figure,
                                std::string (*rounded)(double)) {
        const auto format = style == Style::exact ? exact_text : rounded;
        add({title, kind, [=](const Root& root) { return format(figure(root)); }, figure});
    };
    const auto share = [uniform_starts](const Root& root) { return share_of(root.hits, uniform_starts); };
    const auto plain_status = [](const Root& root) { return std::string(name_of(root.status)); };
    if (has_dynamics(system)) add(stability_column(problem, style));
    add({"status", Kind::status, style == Style::exact ? +plain_status : status_text});
    add_figure("residual", Kind::residual, &Root::residual,
               [](double value) { return rounded_text(value, 2); });
    add_figure("condition", Kind::condition, &Root::condition,
               [](double value) { return rounded_text(value, 3); });
    add_figure("share", Kind::share, share, percent_text);
    if (!has_dynamics(system)) return;
    if (style == Style::exact) add(spectrum_column(problem, "shape", &Spectrum::shape));
    add(spectrum_column(problem, "eigenvalues", [style](const Spectrum& spectrum) {
        return style == Style::exact ? exact_eigenvalues(spectrum) : spectrum.eigenvalue_text(4);
    }));
}

void RootColumns::add_quantity(const std::string& name, Kind kind, std::size_t position, bool is_complex,
                               Style style) {
    const auto part = [&](std::string title, std::size_t at) {
        return Column{
            std::move(title), kind,
            [values = values_, kind, at](const Root& root) { return values->text(root, kind, at); },
            [values = values_, kind, at](const Root& root) { return values->number(root, kind, at); }};
    };
    if (!is_complex) return add(part(name, position));

    const Column real = part("re(" + name + ")", position);
    const Column imaginary = part("im(" + name + ")", position + 1);
    if (style == Style::exact) {
        add(real);
        add(imaginary);
        return;
    }
    add({name, kind, [=](const Root& root) { return complex_text(real.text(root), imaginary.text(root)); },
         real.sort_key});
}

void RootColumns::tell_apart(std::span<const Root> roots) {
    int& digits = values_->reading_digits;
    const auto read_alike = [&digits](double one, double other) {
        return one == other || (std::abs(one - other) < 1e-8 * std::abs(one) &&
                                rounded_text(one, digits) == rounded_text(other, digits));
    };
    for (std::size_t position = 1; position < roots.size(); ++position) {
        const std::vector<double>& one = roots[position - 1].x;
        const std::vector<double>& other = roots[position].x;
        while (digits < std::numeric_limits<double>::max_digits10 &&
               std::equal(one.begin(), one.end(), other.begin(), other.end(), read_alike)) {
            ++digits;
        }
    }
}

void RootColumns::show_every_digit() {
    values_->has_every_digit = true;
}

std::vector<std::string> RootColumns::titles() const {
    std::vector<std::string> cells;
    cells.reserve(columns_.size());
    for (const Column& column : columns_) cells.push_back(column.title);
    return cells;
}

std::vector<std::string> RootColumns::row(const Root& root) const {
    std::vector<std::string> cells;
    cells.reserve(columns_.size());
    for (const Column& column : columns_) cells.push_back(column.text(root));
    return cells;
}

void RootColumns::write_csv(const std::string& path, std::span<const Root> roots) const {
    CsvWriter csv(path, {{"root"}, titles()});
    for (std::int64_t number = 0; const Root& root : roots) csv.integer(++number).texts(row(root)).end_row();
    csv.commit();
}

}  // namespace rootsweep
