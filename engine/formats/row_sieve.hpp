#pragma once

#include <array>
#include <optional>

#include "formats/table_layout.hpp"
#include "formats/table_number.hpp"

namespace rootsweep {

/// Counts rows that are left out for one reason.
struct LeftOut {
    std::uint64_t count = 0;
    std::uint64_t first = 0;

    void add(std::uint64_t row) { first = count++ == 0 ? row : first; }
    /// Unless there are none, "t.csv: 2 rows `of units` are left out, the first being row 2".
    void add_note(std::string_view table, std::string_view why, std::vector<std::string>& notes) const;
};

/// Takes out the rows that are no data: units, comments, repeated titles, totals and footers.
/// Any other row stays, however bad its cells, so that its reader can refuse it.
class RowSieve {
public:
    /// `sample` is the first rows after the titles, and `styles` are those of the columns. It keeps both
    /// `layout` and `styles`.
    RowSieve(const TableLayout& layout, const TableQuery& query, const std::vector<NumberStyle>& styles,
             std::span<const TableRow> sample);

    /// To be called before the table's last rows are sifted, with all that are left.
    void find_footer(std::span<const TableRow> last_rows);
    /// `text` is what the rows were cut from.
    void sift(std::vector<TableRow>& rows, std::string_view text);
    /// So far.
    void add_notes(std::string_view table, std::vector<std::string>& notes) const;

private:
    enum class Reason { units, comment, titles, summary, footer };
    using Rows = std::span<const TableRow>;

    std::size_t count_cells(const TableRow& row, CellKind kind) const;
    bool is_data(const TableRow& row) const;
    bool is_comment(const TableRow& row) const;
    bool is_summary(const TableRow& row) const;
    double value_at(const TableRow& row, int column) const;

    void find_marked_labels(Rows sample);
    void find_units(Rows sample);
    void find_summary_column(Rows sample);
    std::size_t count_last_summaries(std::span<const TableRow* const> data) const;
    bool is_sum_of_the_rest(std::span<const TableRow* const> data) const;
    bool begins_footer(const TableRow& row, bool follows_gap) const;
    std::optional<Reason> reason_against(const TableRow& row, std::string_view text) const;

    const TableLayout& layout_;
    const std::vector<NumberStyle>& styles_;
    bool is_fit_;
    std::vector<int> value_columns_;  // Those that are read as numbers, from the left.
    std::vector<int> label_columns_;  // Those that are asked for as text.
    bool marks_are_labels_ = false;   // As in a first column of "#1", "#2".
    std::uint64_t first_row_ = 0;     // Of the body.
    std::uint64_t last_unit_row_ = 0;
    std::vector<std::string> unit_lines_;
    std::optional<std::size_t> summary_column_;  // It labels totals or means among the rows.
    std::uint64_t first_summary_row_ = UINT64_MAX;
    std::uint64_t first_footer_row_ = UINT64_MAX;
    std::array<LeftOut, 5> left_out_{};  // For each reason.
};

}  // namespace rootsweep
