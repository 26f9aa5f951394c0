#include "formats/table_number.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace rootsweep {
namespace {

using Fault = CellNumber::Fault;

constexpr std::array<std::string_view, 6> spaces{" ", "\t", "\u00A0", "\u202F", "\u2009", "\uFEFF"};
constexpr std::string_view digits = "0123456789";

/// A number cut into its parts, with every kind of space or apostrophe between digits as ' '.
struct Spelling {
    bool negative = false;
    std::string mantissa;
    long long exponent = 0;
};

bool take_prefix(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

/// True for a minus.
bool take_sign(std::string_view& text) {
    return !take_prefix(text, "+") &&
           (take_prefix(text, "-") || take_prefix(text, "−") || take_prefix(text, "–"));
}

std::optional<Spelling> spelling_of(std::string_view text) {
    Spelling spelling;
    text = trimmed_cell(text.substr(0, text.find(" #")));  // A comment may end a row.
    take_prefix(text, "'");                                // Marks a number that was kept as text.
    if (text.ends_with('%')) {
        text = trimmed_cell(text.substr(0, text.size() - 1));
        spelling.exponent = -2;
    }
    // Accounts show a negative number as (1.5) or 1.5-.
    const bool in_brackets = text.starts_with('(') && text.ends_with(')');
    if (in_brackets || text.ends_with('-')) {
        text = text.substr(0, text.size() - 1).substr(in_brackets ? 1 : 0);
        spelling.negative = true;
    } else {
        spelling.negative = take_sign(text);
    }
    const auto take = [&](std::string_view prefix) { return take_prefix(text, prefix); };
    while (!text.empty() && std::string_view("eEdD").find(text.front()) == std::string_view::npos) {
        if (std::ranges::any_of(spaces, take) || take("'") || take("’")) {
            spelling.mantissa += ' ';
        } else {
            spelling.mantissa += text.front();
            text.remove_prefix(1);
        }
    }
    if (!text.empty()) {
        text.remove_prefix(1);
        const bool is_negative = take_sign(text);
        unsigned exponent = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), exponent);
        if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
        spelling.exponent += (is_negative ? -1LL : 1LL) * exponent;
    }
    const bool is_numeric = spelling.mantissa.find_first_not_of("0123456789., ") == std::string::npos &&
                            spelling.mantissa.find_first_of(digits) != std::string::npos;
    return is_numeric ? std::optional(std::move(spelling)) : std::nullopt;
}

/// The mantissa with a point and no grouping, if `mark` can be its decimal mark.
std::optional<std::string> with_decimal_mark(std::string_view mantissa, char mark) {
    const std::size_t at = std::min(mantissa.find(mark), mantissa.size());
    std::string_view whole = mantissa.substr(0, at);
    const std::string_view fraction = mantissa.substr(std::min(at + 1, mantissa.size()));
    if (fraction.find_first_not_of(digits) != std::string_view::npos) return std::nullopt;

    const std::size_t lead = std::min(whole.find_first_not_of(digits), whole.size());
    std::string plain(whole.substr(0, lead));
    if (lead < whole.size()) {
        if (lead == 0 || lead > 3 || whole.front() == '0') return std::nullopt;
        const char grouping = whole[lead];
        for (whole.remove_prefix(lead); !whole.empty(); whole.remove_prefix(4)) {
            if (whole.front() != grouping || std::min(whole.find_first_not_of(digits, 1), whole.size()) != 4)
                return std::nullopt;
            plain += whole.substr(1, 3);
        }
    }
    return plain.append(".").append(fraction);
}

/// The decimal mark of a cell such as "1,234", whose one mark is `own`; 0 when nothing tells.
char likely_mark(char own, const NumberStyle& style) {
    const auto has = [](DecimalMarks marks, char mark) { return mark == '.' ? marks.point : marks.comma; };
    const char other = own == '.' ? ',' : '.';
    if (has(style.column, own) != has(style.column, other)) return has(style.column, own) ? own : other;
    if (has(style.table, other) || style.doubts_point) return 0;
    return own == '.' || style.table.comma ? own : 0;
}

/// Most cells are plain, and this is all that they need.
std::optional<double> plain_number(std::string_view cell) {
    double value = 0;
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    const bool is_plain = error == std::errc{} && end == cell.data() + cell.size() && std::isfinite(value);
    return is_plain ? std::optional(value) : std::nullopt;
}

/// Up to 15 digits come back from a double.
void keep_if_long(std::string_view plain, double value, std::string* decimal) {
    constexpr std::size_t most_digits = 15;
    if (decimal == nullptr) return;
    const bool is_long =
        (plain.size() > most_digits && plain.find_first_of("eE") > most_digits) || !std::isnormal(value);
    *decimal = is_long && value != 0 && fmt::format("{}", value) != plain ? plain : "";
}

CellNumber read_time(std::string_view cell, const NumberStyle& style) {
    constexpr double seconds_a_day = 86'400;
    const std::optional<Moment> moment = read_moment(cell, style.time);
    if (!moment || moment->day.has_value() != (style.time >= TimeForm::date))
        return {.fault = is_missing(cell) ? Fault::empty : Fault::no_time};
    if (moment->is_ambiguous) return {.fault = Fault::ambiguous_date};
    return {moment->day ? *moment->day - style.first_day + moment->seconds / seconds_a_day : moment->seconds};
}

}  // namespace

std::string_view trimmed_cell(std::string_view cell) {
    const auto is_ascii_mark = [](char byte) { return byte > ' ' && byte <= '~'; };
    if (cell.empty() || (is_ascii_mark(cell.front()) && is_ascii_mark(cell.back()))) return cell;
    for (std::size_t size = 0; size != cell.size();) {
        size = cell.size();
        for (const std::string_view space : spaces) {
            take_prefix(cell, space);
            if (cell.ends_with(space)) cell.remove_suffix(space.size());
        }
    }
    return cell;
}

void DecimalMarks::note(std::string_view cell) {
    const std::optional<Spelling> spelling = spelling_of(cell);
    if (!spelling) return;
    const bool fits_point = with_decimal_mark(spelling->mantissa, '.').has_value();
    const bool fits_comma = with_decimal_mark(spelling->mantissa, ',').has_value();
    point = point || (fits_point && !fits_comma);
    comma = comma || (fits_comma && !fits_point);
}

CellNumber read_cell_number(std::string_view cell, const NumberStyle& style, std::string* decimal) {
    cell = trimmed_cell(cell);
    if (cell.empty()) return {.fault = Fault::empty};
    if (style.time != TimeForm::none) {
        if (decimal != nullptr) decimal->clear();
        return read_time(cell, style);
    }
    if (!style.column.comma && !style.table.comma && (!style.doubts_point || cell.find('.') == cell.npos)) {
        if (const std::optional<double> value = plain_number(cell)) {
            keep_if_long(cell, *value, decimal);
            return {*value};
        }
    }
    const std::optional<Spelling> spelling = spelling_of(cell);
    if (!spelling) return {.fault = is_missing(cell) ? Fault::empty : Fault::malformed};
    const std::optional<std::string> by_point = with_decimal_mark(spelling->mantissa, '.');
    const std::optional<std::string> by_comma = with_decimal_mark(spelling->mantissa, ',');
    if (!by_point && !by_comma) return {.fault = Fault::malformed};

    char mark = by_point ? '.' : ',';
    if (by_point && by_comma && *by_point != *by_comma) {
        const char own = spelling->mantissa.find('.') != std::string::npos ? '.' : ',';
        // Nobody groups the thousands of a number in scientific notation.
        mark = cell.find_first_of("eEdD") != std::string_view::npos ? own : likely_mark(own, style);
        if (mark == 0) return {.fault = Fault::ambiguous};
    }
    const std::string plain = (spelling->negative ? "-" : "") + (mark == '.' ? *by_point : *by_comma) + "e" +
                              std::to_string(spelling->exponent);
    const std::optional<double> value = plain_number(plain);
    if (!value) return {.fault = Fault::out_of_range};
    keep_if_long(plain, *value, decimal);
    return {*value};
}

bool may_be_number(std::string_view cell) {
    const Fault fault = read_cell_number(cell, {}).fault;
    return fault == Fault::none || fault == Fault::ambiguous;
}

bool is_missing(std::string_view cell) {
    // Those of R, NumPy, C, SAS, databases and people, and a spreadsheet's failed formulas.
    static const std::vector<std::string> words = split_list(
        "na,n/a,n.a.,<na>,nan,-nan,+nan,nat,null,none,missing,-,--,---,–,—,.,?,#n/a,#na,#nv,#div/0!,#value!,"
        "#num!,#ref!,#null!,#wert!,#zahl!");
    constexpr std::size_t longest = 7;
    cell = trimmed_cell(cell);
    return cell.empty() || (cell.size() <= longest && std::ranges::count(words, lower_case(cell)) > 0);
}

CellKind kind_of_cell(std::string_view cell) {
    if (plain_number(cell)) return CellKind::value;
    if (cell.find_first_of(digits) == std::string_view::npos || cell.starts_with('#'))
        return is_missing(cell) ? CellKind::missing : CellKind::text;
    return may_be_number(cell) || read_moment(trimmed_cell(cell), TimeForm::date) ? CellKind::value
                                                                                  : CellKind::text;
}

std::string explain(Fault fault, std::string_view cell) {
    if (trimmed_cell(cell).empty()) return "the cell is empty";
    const auto why = [fault] {
        switch (fault) {
            case Fault::ambiguous:
                return "could have a decimal mark or a thousands mark. Choose with --decimal point or "
                       "--decimal comma";
            case Fault::ambiguous_date:
                return "could have its day or its month first. Write it as in 2024-03-25, or end the "
                       "column's title "
                       "with (dd/mm/yyyy) or (mm/dd/yyyy)";
            case Fault::out_of_range:
                return "is beyond the range of a double";
            case Fault::no_time:
                return "is not a time like the column's first";
            default:
                return "is not a number";
        }
    };
    return fmt::format("{:?} {}", cell.substr(0, 40), why());
}

bool is_plain_number(std::string_view text) {
    const auto skip_one_of = [&text](std::string_view characters) {
        const bool found = !text.empty() && characters.find(text.front()) != std::string_view::npos;
        if (found) text.remove_prefix(1);
        return found;
    };
    const auto skip_digits = [&] {
        bool any = false;
        while (skip_one_of("0123456789")) any = true;
        return any;
    };

    skip_one_of("+-");
    bool has_digits = skip_digits();
    if (skip_one_of(".,") && skip_digits()) has_digits = true;
    if (has_digits && skip_one_of("eE")) {
        skip_one_of("+-");
        has_digits = skip_digits();
    }
    return has_digits && text.empty();
}

}  // namespace rootsweep
