#include "io/point_format.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/parallel.hpp"
#include "io/csv.hpp"
#include "io/json.hpp"
#include "io/view.hpp"

namespace rootsweep {
namespace {

std::vector<std::string> quantity_names(const System& system) {
    std::vector<std::string> names = coordinate_names(system);
    for (const Shown& shown : system.shown) {
        const bool is_complex = shown.imaginary != no_node;
        names.push_back(is_complex ? "re(" + shown.name + ")" : shown.name);
        if (is_complex) names.push_back("im(" + shown.name + ")");
    }
    return names;
}

void append_json_number(std::string& text, double value) {
    if (std::isfinite(value)) return append_number(text, value);
    text += "null";
}

/// A number, or [re, im].
void append_json_value(std::string& text, const double*& next, bool is_complex) {
    if (!is_complex) return append_json_number(text, *next++);
    append_json_number(text += '[', *next++);
    append_json_number(text += ", ", *next++);
    text += ']';
}

/// Appends a comma unless the array or object has just begun.
std::string& next_item(std::string& text) {
    return text.back() == '[' || text.back() == '{' ? text : text += ", ";
}

}  // namespace

void append_number(std::string& text, double value) {
    char digits[32];
    text.append(digits, std::to_chars(digits, digits + sizeof digits, value + 0.0).ptr);
}

std::string exact_eigenvalues(const Spectrum& spectrum) {
    std::string text;
    for (const std::complex<double> value : spectrum.eigenvalues) {
        append_number(text += text.empty() ? "[" : " ", value.real());
        if (value.imag() == 0) continue;
        append_number(text += value.imag() > 0 ? "+" : "", value.imag());
        text += 'i';
    }
    return text + ']';
}

Quantities::Quantities(const Problem& problem)
    : names_(std::make_shared<const std::vector<std::string>>(quantity_names(problem.system()))),
      shown_(problem) {}

void Quantities::set_parameters(std::span<const int> varied, std::span<const double> values) {
    shown_.set_parameters(varied, values);
}

std::span<const double> Quantities::joined(std::span<const double> x, std::span<const double> shown) {
    if (shown.empty()) return x;
    values_.assign(x.begin(), x.end());
    values_.insert(values_.end(), shown.begin(), shown.end());
    return values_;
}

PointFormat::PointFormat(const Problem& problem, std::vector<int> varied)
    : system_(&problem.system()),
      varied_(std::move(varied)),
      has_dynamics_(has_dynamics(*system_)),
      quantities_(problem) {
    for (const Shown& shown : system_->shown)
        shown_keys_.push_back(Json(shown.name).dump_on_one_line() + ": ");
}

std::vector<std::string> PointFormat::titles() const {
    std::vector<std::string> titles{"outcome", "root"};
    titles.insert(titles.end(), quantities_.names().begin(), quantities_.names().end());
    titles.insert(titles.end(), {"status", "residual"});
    if (has_dynamics_) titles.insert(titles.end(), {"stability", "shape", "eigenvalues"});
    return titles;
}

void PointFormat::append_csv(std::string& text, std::span<const double> values, const PointResult& result,
                             int root) {
    if (root == no_root) {
        text += result.non_isolated ? "non_isolated" : name_of(result.main_outcome());
        text.append(quantities_.names().size() + (has_dynamics_ ? 6 : 3), ',');
        return;
    }
    const PointRoot& found = result.roots[root];
    quantities_.set_parameters(varied_, values);
    text.append(result.non_isolated ? "non_isolated," : "root,").append(std::to_string(root + 1));
    for (const double value : quantities_.at(found)) {
        text += ',';
        if (!std::isnan(value)) append_number(text, value);
    }
    append_number(text.append(",").append(name_of(found.status)).append(","), found.residual);
    if (!has_dynamics_) return;
    if (!found.spectrum) {
        text += ",,,";
        return;
    }
    text.append(",").append(name_of(found.spectrum->stability)).append(",").append(found.spectrum->shape());
    text.append(",").append(exact_eigenvalues(*found.spectrum));
}

void PointFormat::append_json_root(std::string& text, const PointRoot& root, bool brief) {
    const double* next = quantities_.at(root).data();
    text += "{\"x\": [";
    for (const Unknown& unknown : system_->unknowns) {
        if (unknown.part != Part::imaginary)
            append_json_value(next_item(text), next, unknown.part == Part::real);
    }
    text += ']';
    for (std::size_t k = 0; k < shown_keys_.size(); ++k) {
        text.append(k == 0 ? ", \"show\": {" : ", ").append(shown_keys_[k]);
        append_json_value(text, next, system_->shown[k].imaginary != no_node);
    }
    text.append(shown_keys_.empty() ? "" : "}").append(", \"status\": \"").append(name_of(root.status)) +=
        '"';
    if (root.on_boundary) text += ", \"on_boundary\": true";
    if (!brief) append_json_number(text += ", \"residual\": ", root.residual);
    if (root.branch >= 0) text.append(", \"branch\": ").append(std::to_string(root.branch + 1));
    if (root.sheet >= 0) text.append(", \"sheet\": ").append(std::to_string(root.sheet + 1));
    if (root.spectrum) text.append(", \"stability\": \"").append(name_of(root.spectrum->stability)) += '"';
    if (root.spectrum && !brief) {
        text.append(", \"shape\": \"").append(root.spectrum->shape()).append("\", \"eigenvalues\": [");
        for (const std::complex<double> value : root.spectrum->eigenvalues) {
            const double parts[] = {value.real(), value.imag()};
            const double* part = parts;
            append_json_value(next_item(text), part, true);
        }
        text += ']';
    }
    text += '}';
}

void PointFormat::append_json(std::string& text, std::span<const double> values, const PointResult& result,
                              bool brief) {
    quantities_.set_parameters(varied_, values);
    text += "\"values\": [";
    for (const double value : values) append_json_number(next_item(text), value);
    text += "], \"roots\": [";
    for (const PointRoot& root : result.roots) append_json_root(next_item(text), root, brief);
    text += ']';
    if (result.non_isolated) text += ", \"non_isolated\": true";
    if (!result.roots.empty()) return;
    text += ", \"outcomes\": {";
    for (int outcome = 0; outcome < outcome_count; ++outcome) {
        next_item(text)
            .append("\"")
            .append(names_of<Outcome>()[outcome])
            .append("\": ")
            .append(std::to_string(result.outcomes[outcome]));
    }
    text += '}';
}

void write_in_parallel(OutputFile& file, const PointFormat& format, std::size_t count, int threads,
                       const std::function<void(PointFormat&, std::string&, std::size_t)>& append) {
    constexpr std::size_t items_in_a_block = 512;
    std::vector<std::string> blocks((count + items_in_a_block - 1) / items_in_a_block);
    parallel_for(blocks.size(), threads, [&](std::size_t block) {
        PointFormat own = format;
        std::string text;
        const std::size_t first = block * items_in_a_block;
        for (std::size_t item = first; item < std::min(count, first + items_in_a_block); ++item)
            append(own, text, item);
        blocks[block] = std::move(text);
    });
    for (const std::string& block : blocks) file.write(block);
}

}  // namespace rootsweep
