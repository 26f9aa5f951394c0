#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "language/read.hpp"

namespace rootsweep::language {

/// A stretch of the text, in bytes. An empty one is no place at all.
struct Span {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    Span to(Span last) const { return {begin, last.end}; }
};

/// The kinds of fault that the rest of a text may explain better.
enum class Cause { other, index_in_round_brackets, not_constant, not_whole, array_without_unknown };

/// What the reader's stages throw. `Source::error` adds the line and the column.
struct Fault : InputError {
    Fault(Span place, const std::string& message, Cause kind = Cause::other)
        : InputError(message), span(place), cause(kind) {}
    Span span;
    Cause cause;
};

template <Cause cause = Cause::other, typename... Arguments>
[[noreturn]] void fail(Span span, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw Fault(span, fmt::format(format, std::forward<Arguments>(arguments)...), cause);
}

/// Insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b);
/// " Did you mean 'exp'?", or nothing when no candidate is close to the word.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& candidates);

/// The text being read, which must outlive it, and the notes made about it.
class Source {
public:
    explicit Source(std::string_view text);

    int line_of(Span span) const;
    /// The text at `span`, shortened to suit a message.
    std::string quote(Span span, std::size_t bytes = 60) const;
    TextError error(const Fault& fault, const std::string& source_name) const;

    /// Keeps the first few notes of each topic, so that a habit is not remarked on a thousand times.
    void note(std::string_view topic, Span span, const std::string& message);
    const std::vector<std::string>& notes() const { return notes_; }

private:
    std::string_view text_;
    std::vector<std::uint32_t> line_starts_{0};
    std::vector<std::string> notes_;
    std::vector<std::string> topics_;
};

}  // namespace rootsweep::language
