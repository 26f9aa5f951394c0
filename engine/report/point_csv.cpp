#include "report/point_csv.hpp"

#include <cmath>

#include "formats/numbers.hpp"

namespace rootsweep {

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

PointCsv::PointCsv(const Problem& problem, std::vector<int> varied)
    : varied_(std::move(varied)),
      has_dynamics_(has_dynamics(problem.system())),
      values_(problem),
      titles_(value_names(problem.system())) {
    titles_.insert(titles_.begin(), {"outcome", "root"});
    titles_.insert(titles_.end(), {"status", "residual"});
    if (has_dynamics_) titles_.insert(titles_.end(), {"stability", "shape", "eigenvalues"});
}

void PointCsv::append_lines(std::string& text, std::size_t begin, std::span<const double> values,
                            const PointResult& result) {
    text += name_of(result.outcome());
    if (result.roots.empty()) text.append(titles_.size(), ',') += '\n';
    const std::size_t shared_length = text.size() - begin;
    values_.set_parameters(varied_, values);
    for (int number = 0; const PointRoot& root : result.roots) {
        if (number > 0) text.append(text, begin, shared_length);
        append_root(text.append(",").append(std::to_string(++number)), root);
        text.append(",").append(root.branch < 0 ? "" : std::to_string(root.branch + 1)) += '\n';
    }
}

void PointCsv::append_root(std::string& text, const PointRoot& root) {
    for (const double value : values_.at(root)) {
        text += ',';
        if (!std::isnan(value)) append_number(text, value);
    }
    append_number(text.append(",").append(name_of(root.status)).append(","), root.residual);
    if (root.spectrum) {
        text.append(",").append(name_of(root.spectrum->stability)).append(",").append(root.spectrum->shape());
        text.append(",").append(exact_eigenvalues(*root.spectrum));
    } else if (has_dynamics_) {
        text += ",,,";
    }
}

}  // namespace rootsweep
