#pragma once

#include <functional>
#include <string>

namespace CLI {
class App;
}

namespace tucana::app {

enum class Exit { done = 0, failed = 1, bad_input = 2, stopped = 3 };

/// One subcommand. Values reach their handlers as text, so that the library's parsers judge them; an
/// InputError from a handler is reported with the option's name. Keeps CLI11, which is slow to compile,
/// in one file.
class Command {
 public:
  using Handler = std::function<void(const std::string&)>;

  Command(CLI::App& program, const std::string& name, const std::string& summary);

  /// `names` is like "-o,--out"; `value` is how the help shows the value, like "DIR".
  /// If it is `repeatable`, the handler gets all values at once, one on each line.
  void option(const std::string& names, const std::string& value, const std::string& help, Handler handler,
              bool repeatable = false);
  /// An argument without a name in front.
  void argument(const std::string& name, const std::string& help, bool required, Handler handler);
  /// One or more of them; the handler gets each in turn.
  void arguments(const std::string& name, const std::string& help, Handler handler);
  void flag(const std::string& names, const std::string& help, bool& target);
  /// Later options stand under this heading in the help.
  void heading(const std::string& text) { heading_ = text; }
  /// Text below the help, such as examples.
  void footer(const std::string& text);
  /// What to do once all options are read.
  void action(std::function<Exit()> action);

 private:
  CLI::App* command_;
  std::string heading_ = "Options";
};

/// Lets `add_commands` declare the subcommands, then parses the arguments and runs the chosen one.
Exit dispatch(int argc, char** argv, const std::function<void(CLI::App&)>& add_commands);

/// A line on standard error.
void tell(const std::string& message);

}  // namespace tucana::app
