#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace tucana {

/// One setting, as the command line, a configuration file and `run.toml` all know it. The functions refer
/// to the settings object for which the row was made, which must outlive it.
struct Option {
  std::string name;   ///< the TOML key, like "max-error"; "--max-error" on the command line, but "n" is "-n"
  std::string label;  ///< how the help shows the value, like "DIR"
  std::string help;
  /// Takes the value as the user wrote it. Throws InputError, which need not name the option.
  std::function<void(const std::string&)> set;
  /// The value in force, as text from which `set` gets the same bits; nothing if it plays no part.
  std::function<std::optional<std::string>()> get;
  char letter = 0;  ///< a short form for the command line, like 'o' for "-o"
  /// Whether it may be given several times. `set` and `get` then deal in all its values, one on each line.
  bool repeatable = false;

  /// The name as it is typed on the command line.
  std::string flag() const { return (name.size() == 1 ? "-" : "--") + name; }
};

using Options = std::vector<Option>;

/// Does `work`, and puts `flag` before the message of any InputError.
auto naming_option(std::string_view flag, const auto& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError("{}: {}", flag, error.what());
  }
}

/// Makes the value of the option `flag` a bare number in `units`.
inline void convert(Quantity& quantity, std::string_view flag, const Units& units) {
  quantity = {naming_option(flag, [&] { return quantity.in(units); }), quantity.dimension};
}

/// `choices` names the enumerators in their order, like "equal|salpeter|kroupa". Takes any letter case.
template <class Enum>
Enum parse_choice(std::string_view text, std::string_view choices) {
  const auto names = split(choices, '|');
  const auto found = std::ranges::find(names, lower_case(text));
  if (found == names.end()) throw InputError("'{}' is not one of {}", text, choices);
  return static_cast<Enum>(found - names.begin());
}

}  // namespace tucana
