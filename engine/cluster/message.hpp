#pragma once

#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "cluster/members.hpp"

namespace rootsweep::cluster {

using Bytes = std::vector<char>;

/// What rank 0 asks of a rank.
enum class Order : char {
    open,     ///< DeviceChoice. Answered by `opened`.
    system,   ///< A System, which replaces the last.
    data,     ///< A single fit's Data, or none, which replace the last.
    begin,    ///< A serial number and parameter values, which replace the last.
    job,      ///< A Job, which replaces the last.
    prepare,  ///< Answered by `prepared`.
    run,      ///< A Share of the job's starts. Answered by any number of `part`, then `finished`.
    search,   ///< A SetWork. Answered by one `part`, then `finished`.
    cancel,   ///< Drops the work ordered so far.
    quit,     ///< Answered by `left`, the rank's last message.
};

/// Every answer goes on with the serial number of its job.
enum class Answer : char { opened, prepared, part, finished, failed, left };

/// Whether a value's bytes are all of it. Every rank runs the same build on the same architecture.
template <class Value>
constexpr bool is_flat() {
    constexpr bool is_span = requires {
        typename Value::element_type;
    };
    if constexpr (!std::is_trivially_copyable_v<Value> || std::is_pointer_v<Value> || is_span) {
        return false;
    } else if constexpr (requires { typename Value::value_type; }) {  // An array, an optional or a complex.
        return is_flat<typename Value::value_type>();
    } else if constexpr (std::is_class_v<Value>) {
        using Members = decltype(members_of(std::declval<Value&>()));
        return []<class... Member>(std::tuple<Member&...>*) {
            return (is_flat<Member>() && ...);
        }(static_cast<Members*>(nullptr));
    } else {
        return true;
    }
}

/// For a type that is neither a container nor a plain struct, wire.hpp specialises this with `put` and `get`.
template <class Value>
struct Wire {};

template <class Value>
concept Sequence = requires(Value values) {
    values.begin();
    values.size();
};
/// An optional or a shared pointer.
template <class Value>
concept Nullable = requires(Value value) {
    value.reset();
    *value;
};

class Writer {
public:
    template <class... Values>
    explicit Writer(const Values&... values) {
        put_all(values...);
    }

    template <class Value>
    void put(const Value& value) {
        if constexpr (requires { &Wire<Value>::put; }) {
            Wire<Value>::put(*this, value);
        } else if constexpr (is_flat<Value>()) {
            append(&value, sizeof(value));
        } else if constexpr (Sequence<Value>) {
            put(value.size());
            if constexpr (is_flat<typename Value::value_type>() && requires { value.data(); }) {
                append(value.data(), value.size() * sizeof(*value.data()));
            } else {
                for (const auto& item : value) put(item);
            }
        } else if constexpr (Nullable<Value>) {
            put(static_cast<bool>(value));
            if (value) put(*value);
        } else {
            std::apply([this](const auto&... members) { put_all(members...); }, members_of(value));
        }
    }
    template <class First, class Second>
    void put(const std::pair<First, Second>& pair) {
        put_all(pair.first, pair.second);
    }

    template <class... Values>
    void put_all(const Values&... values) {
        (put(values), ...);
    }

    Bytes take() { return std::move(bytes_); }

private:
    void append(const void* data, std::size_t size) {
        bytes_.insert(bytes_.end(), static_cast<const char*>(data), static_cast<const char*>(data) + size);
    }

    Bytes bytes_;
};

/// The spans in what it gives are valid as long as it lives.
class Reader {
public:
    explicit Reader(Bytes bytes) : bytes_(std::move(bytes)) {}

    template <class Value>
    void get(Value& value) {
        if constexpr (requires { &Wire<Value>::get; }) {
            Wire<Value>::get(*this, value);
        } else if constexpr (is_flat<Value>()) {
            extract(&value, sizeof(value));
        } else if constexpr (Sequence<Value>) {
            value.resize(next<std::size_t>());
            if constexpr (is_flat<typename Value::value_type>()) {
                extract(value.data(), value.size() * sizeof(*value.data()));
            } else {
                for (auto& item : value) get(item);
            }
        } else if constexpr (Nullable<Value>) {
            get_nullable(value);
        } else {
            std::apply([this](auto&... members) { get_all(members...); }, members_of(value));
        }
    }
    template <class First, class Second>
    void get(std::pair<First, Second>& pair) {
        get_all(pair.first, pair.second);
    }
    template <class Key, class Item, class Less>
    void get(std::map<Key, Item, Less>& map) {
        for (auto count = next<std::size_t>(); count > 0; --count) get(map[next<Key>()]);
    }
    template <class Item>
    void get(std::span<Item>& items) {
        using Items = std::vector<std::remove_const_t<Item>>;
        const auto owned = std::make_shared<Items>(next<Items>());
        items = *owned;
        behind_spans_.push_back(owned);
    }

    template <class... Values>
    void get_all(Values&... values) {
        (get(values), ...);
    }
    template <class Value>
    Value next() {
        Value value{};
        get(value);
        return value;
    }

    std::size_t size() const { return bytes_.size(); }

private:
    template <class Item>
    void get_nullable(std::optional<Item>& value) {
        value = next<bool>() ? std::optional(next<Item>()) : std::nullopt;
    }
    template <class Item>
    void get_nullable(std::shared_ptr<Item>& value) {
        value = next<bool>() ? std::make_shared<Item>(next<std::remove_const_t<Item>>()) : nullptr;
    }

    void extract(void* data, std::size_t size) {
        if (size > bytes_.size() - position_) throw std::logic_error("a message between ranks ended early");
        if (size > 0) std::memcpy(data, &bytes_[position_], size);
        position_ += size;
    }

    Bytes bytes_;
    std::size_t position_ = 0;
    std::vector<std::shared_ptr<const void>> behind_spans_;
};

}  // namespace rootsweep::cluster
