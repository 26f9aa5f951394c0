#include "report/metrics_format.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace rootsweep {
namespace {

struct Measure {
    const char* name;
    const char* words;
    std::optional<double> BasinMetrics::*value;
};

constexpr Measure measures[] = {
    {"entropy", "basin entropy, {0}x{0} boxes", &BasinMetrics::entropy},
    {"boundary_entropy", "boundary basin entropy", &BasinMetrics::boundary_entropy},
    {"uncertainty_exponent", "uncertainty exponent", &BasinMetrics::uncertainty_exponent},
    {"wada", "Wada share of the boundary", &BasinMetrics::wada},
};

}  // namespace

BasinMetrics numbered(BasinMetrics metrics, const BasinNumbers& numbers) {
    for (BasinShare& share : metrics.shares) share.root = numbers(share.root);
    std::ranges::sort(metrics.shares, {},
                      [](const BasinShare& share) { return std::pair(share.root == 0, share.root); });
    return metrics;
}

std::string metrics_text(const BasinMetrics& metrics, const std::string& basin_of) {
    TextRows shares{{basin_of, "share", "95% from", "to"}};
    const auto percent = [](double share) { return fmt::format("{:.3f}%", 100 * share); };
    for (const BasinShare& share : metrics.shares) {
        shares.push_back({share.root == 0 ? "none" : std::to_string(share.root), percent(share.share),
                          percent(share.low), percent(share.high)});
    }
    TextRows figures{{"measure", "value"}};
    for (const Measure& measure : measures) {
        const std::optional<double>& value = metrics.*measure.value;
        figures.push_back({fmt::format(fmt::runtime(measure.words), metrics.box),
                           value ? fmt::format("{:.4f}", *value) : "none"});
    }
    return '\n' + shortened_table(std::move(shares)) + format_table(figures);
}

Json metrics_json(const BasinMetrics& metrics) {
    Json json;
    for (const Measure& measure : measures) json[measure.name] = metrics.*measure.value;
    json["box"] = metrics.box;
    json["shares"] = array_of(metrics.shares, [](const BasinShare& share) {
        return Json{{"root", share.root}, {"share", share.share}, {"low", share.low}, {"high", share.high}};
    });
    json["uncertainty"] = array_of(metrics.uncertainty, [](const Uncertainty& point) {
        return Json{{"distance", point.distance}, {"share", point.share}};
    });
    return json;
}

void write_metrics_csv(const std::string& path, const BasinMetrics& metrics) {
    CsvWriter csv(path, {{"measure", "of", "value", "low", "high"}});
    const auto write = [&](const char* measure, const std::string& of, std::optional<double> value) {
        csv.text(measure).text(of).text(value ? exact_text(*value) : "").text("").text("").end_row();
    };
    for (const Measure& measure : measures) write(measure.name, "", metrics.*measure.value);
    for (const BasinShare& share : metrics.shares)
        csv.text("share").integer(share.root).numbers({{share.share, share.low, share.high}}).end_row();
    for (const Uncertainty& point : metrics.uncertainty)
        write("uncertainty", std::to_string(point.distance), point.share);
    csv.commit();
}

}  // namespace rootsweep
