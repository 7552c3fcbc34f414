// A state is a set of named arrays, which is what a checkpoint stores. Each part of a simulation lists its
// members once, in a function that takes either a StateWriter or a StateReader:
//
//   void transfer(auto file, auto& guard) { file("halvings", guard.halvings); }
//
// So the names are the format, and neither the order nor the layout of a struct matters.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "core/errors.hpp"
#include "core/parallel_for.hpp"
#include "core/vec3.hpp"

namespace tucana {

struct State {
  using Array =
      std::variant<std::vector<double>, std::vector<std::int64_t>, std::vector<std::int32_t>, std::string>;
  std::map<std::string, Array> arrays;

  /// Throws InputError if the array is absent or of another type.
  template <class List>
  const List& get(const std::string& name) const {
    const auto entry = arrays.find(name);
    const List* list = entry == arrays.end() ? nullptr : std::get_if<List>(&entry->second);
    if (list == nullptr) throw InputError("the saved state has no array '{}'", name);
    return *list;
  }

  /// Returns the rest of each name that starts with `prefix`.
  std::vector<std::string> names_after(const std::string& prefix) const;
  /// Moves the arrays whose names start with `prefix` into a state of their own, without that prefix.
  State extract(const std::string& prefix);
  std::size_t bytes() const;
};

/// Throws InputError unless `holds`. `what` is a plural, like "the levels".
void require_saved(bool holds, std::string_view what);

namespace state_detail {

/// A value is a number, an enumerator, a Vec3 or an array of doubles. It is stored as `width` numbers.
template <class T>
constexpr std::size_t width = std::is_same_v<T, Vec3> ? 3
                              : std::is_array_v<T>    ? std::extent_v<T>
                                                      : 1;

template <class T>
using Number = std::conditional_t<std::is_integral_v<T> || std::is_enum_v<T>,
                                  std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>, double>;

template <class T>
void for_each_number(T& value, const auto& visit) {
  if constexpr (std::is_array_v<T>) {
    for (auto& number : value) visit(number);
  } else if constexpr (std::is_same_v<std::remove_const_t<T>, Vec3>) {
    for (auto* number : {&value.x, &value.y, &value.z}) visit(*number);
  } else {
    visit(value);
  }
}

auto& member_of(auto& value) { return value; }
auto& member_of(auto& row, auto member, auto... inner) { return member_of(row.*member, inner...); }

template <class Rows, class... Members>
using ValueOf =
    std::remove_cvref_t<decltype(member_of(*std::declval<Rows&>().data(), std::declval<Members>()...))>;

}  // namespace state_detail

/// Adds arrays to a state, with a prefix before their names.
class StateWriter {
 public:
  explicit StateWriter(State& state, std::string prefix = {}) : state_(state), prefix_(std::move(prefix)) {}
  /// Returns a writer for the names within `folder`.
  StateWriter operator/(const std::string& folder) const {
    return StateWriter(state_, prefix_ + folder + '/');
  }

  /// Stores a value, a text, or a vector of values or of texts.
  template <class T>
  void operator()(const std::string& name, const T& value) const {
    column(name, std::span(&value, 1));
  }
  template <class T>
  void operator()(const std::string& name, const std::vector<T>& values) const {
    column(name, values);
  }
  void operator()(const std::string& name, const std::string& text) const {
    state_.arrays[prefix_ + name] = text;
  }
  void operator()(const std::string& name, const std::vector<std::string>& texts) const;

  /// Stores a large array without a copy.
  void take(const std::string& name, State::Array array) const {
    state_.arrays[prefix_ + name] = std::move(array);
  }

  /// Stores one value of each row. The pointers to `members` lead from a row to that value.
  template <class Rows, class... Members>
  void column(const std::string& name, const Rows& rows, Members... members) const {
    using Value = state_detail::ValueOf<Rows, Members...>;
    using Number = state_detail::Number<Value>;
    constexpr std::size_t width = state_detail::width<Value>, rows_worth_a_thread = 1 << 15;
    std::vector<Number> numbers(rows.size() * width);
    const auto copy_row = [&](std::size_t k) {
      Number* next = &numbers[k * width];
      state_detail::for_each_number(state_detail::member_of(rows.data()[k], members...),
                                    [&](auto number) { *next++ = static_cast<Number>(number); });
    };
    parallel_for(rows.size(), copy_row, rows_worth_a_thread);
    state_.arrays[prefix_ + name] = std::move(numbers);
  }
  /// The same, for the column from which a reader learns the number of rows.
  void first_column(const std::string& name, const auto& rows, auto... members) const {
    column(name, rows, members...);
  }

 private:
  State& state_;
  std::string prefix_;
};

/// The counterpart of StateWriter. It throws InputError for an array that is absent, or of another type or
/// length.
class StateReader {
 public:
  explicit StateReader(const State& state, std::string prefix = {})
      : state_(state), prefix_(std::move(prefix)) {}
  StateReader operator/(const std::string& folder) const {
    return StateReader(state_, prefix_ + folder + '/');
  }

  bool has(const std::string& name) const { return state_.arrays.contains(prefix_ + name); }
  template <class List>
  bool holds(const std::string& name) const {
    return has(name) && std::holds_alternative<List>(state_.arrays.at(prefix_ + name));
  }
  std::vector<std::string> names() const { return state_.names_after(prefix_); }
  template <class List>
  const List& get(const std::string& name) const {
    return state_.get<List>(prefix_ + name);
  }

  template <class T>
  void operator()(const std::string& name, T& value) const {
    column(name, std::span(&value, 1));
  }
  template <class T>
  void operator()(const std::string& name, std::vector<T>& values) const {
    first_column(name, values);
  }
  void operator()(const std::string& name, std::string& text) const { text = get<std::string>(name); }
  void operator()(const std::string& name, std::vector<std::string>& texts) const;

  template <class Rows, class... Members>
  void column(const std::string& name, Rows&& rows, Members... members) const {
    using Value = state_detail::ValueOf<Rows, Members...>;
    const auto& numbers = get<std::vector<state_detail::Number<Value>>>(name);
    const std::size_t size = rows.size() * state_detail::width<Value>;
    if (numbers.size() != size)
      throw InputError("the saved state has no array '{}{}' of {} values", prefix_, name, size);
    auto next = numbers.begin();
    for (auto& row : rows) {
      state_detail::for_each_number(state_detail::member_of(row, members...),
                                    [&]<class T>(T& number) { number = static_cast<T>(*next++); });
    }
  }
  template <class Rows, class... Members>
  void first_column(const std::string& name, Rows& rows, Members... members) const {
    using Value = state_detail::ValueOf<Rows, Members...>;
    rows.resize(get<std::vector<state_detail::Number<Value>>>(name).size() / state_detail::width<Value>);
    column(name, rows, members...);
  }

 private:
  const State& state_;
  std::string prefix_;
};

}  // namespace tucana
