#include <algorithm>

#include "core/text.hpp"
#include "outline.hpp"

namespace tucana::app {
namespace {

using Words = std::vector<std::string>;

/// The literal ones among alternatives like "R|main-sequence", where capitals stand for the user's own text.
Words choices(const OptionOutline& option) {
  Words literals;
  for (const std::string_view choice : split(option.value, '|')) {
    if (option.value.find('|') != std::string::npos && choice == lower_case(choice))
      literals.emplace_back(choice);
  }
  return literals;
}

Words candidates(std::span<const CommandOutline> commands, std::span<const std::string> words) {
  Words found;
  if (words.size() == 1) {
    if (words[0].starts_with('-')) return {"--help", "--version"};
    for (const CommandOutline& command : commands) found.push_back(command.name);
    return found;
  }
  const auto command = std::ranges::find(commands, words[0], &CommandOutline::name);
  if (command == commands.end()) return {};
  for (const OptionOutline& option : command->options) {
    const bool awaits_value =
        !option.value.empty() && std::ranges::count(option.flags, words[words.size() - 2]) > 0;
    if (awaits_value) return choices(option);
    if (words.back().starts_with('-')) found.insert(found.end(), option.flags.begin(), option.flags.end());
  }
  return found;
}

}  // namespace

std::string completions(std::span<const CommandOutline> commands, std::span<const std::string> words) {
  std::string lines;
  if (words.empty()) return lines;
  for (const std::string& candidate : candidates(commands, words)) {
    if (candidate.starts_with(words.back())) lines += candidate + '\n';
  }
  return lines;
}

}  // namespace tucana::app
