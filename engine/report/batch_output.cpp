#include "report/batch_output.hpp"

#include "report/root_json.hpp"

namespace rootsweep {

BatchOutput::BatchOutput(const Problem& problem, const ParameterTable& table, const std::string& csv,
                         JsonWriter* json, int threads)
    : problem_(problem), table_(table), cells_(problem, table.varied()), json_(json), threads_(threads) {
    std::vector<std::string> own = table.titles();
    for (std::size_t column = 0; column < own.size(); ++column)
        own[column] += table.is_guess(column) ? "_guess" : "";
    if (!csv.empty()) csv_.emplace(csv, TitleGroups{own, cells_.titles(), {"error"}});
}

void BatchOutput::write(const ParameterSets& sets, std::span<const PointResult> results) {
    if (json_ != nullptr) write_json(sets, results);
    if (csv_) write_csv(sets, results);
}

void BatchOutput::commit() {
    if (csv_) csv_->commit();
}

void BatchOutput::append_own_cells(std::string& text, std::size_t row) const {
    for (std::size_t column = 0; column < table_.titles().size(); ++column) {
        // Numbers are written as they were understood, with decimal points.
        if (table_.is_used(column) && table_.error(row).empty() && !table_.cell(row, column).empty()) {
            append_number(text, table_.number(row, column));
        } else {
            append_cell(text, table_.cell(row, column));
        }
        text += ',';
    }
}

void BatchOutput::write_csv(const ParameterSets& sets, std::span<const PointResult> results) {
    csv_->rows(results.size(), threads_, [&](std::string& text, std::size_t first, std::size_t last) {
        PointCsv cells = cells_;
        for (std::size_t row = first; row < last; ++row) {
            const std::size_t begin = text.size();
            append_own_cells(text, row);
            if (table_.error(row).empty()) {
                cells.append_lines(text, begin, sets[row], results[row]);
            } else {
                append_cell(text.append("unreadable").append(cells.titles().size(), ','), table_.error(row));
                text += '\n';
            }
        }
    });
}

void BatchOutput::write_json(const ParameterSets& sets, std::span<const PointResult> results) {
    const std::vector<std::string> keys = distinct_titles({table_.titles()});
    json_->items(results.size(), threads_, [&] {
        return [&, describe = RootJson(problem_, {RootDetail::Level::study})](std::size_t row) mutable {
            Json point = roomy_object();
            point["row"] = table_.row_number(row);
            describe.add_point(point, sets, row, results[row]);
            point["outcome"] = table_.error(row).empty() ? name_of(results[row].outcome()) : "unreadable";
            if (!table_.error(row).empty()) point["error"] = table_.error(row);
            for (std::size_t column = 0; column < keys.size(); ++column) {
                if (!table_.is_used(column)) point["columns"][keys[column]] = table_.cell(row, column);
            }
            return point;
        };
    });
}

}  // namespace rootsweep
