#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "support/scratch.hpp"

namespace tucana::test {

struct Outcome {
  int status = 0;  ///< the exit status, or 128 plus the signal that ended the program
  std::string out, err;

  friend std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
    return stream << "status " << outcome.status << '\n' << outcome.out << outcome.err;
  }
};

struct Launch {
  std::filesystem::path folder;                    ///< to work in; empty for the test's own
  std::map<std::string, std::string> environment;  ///< on top of the test's own
  std::optional<std::uint64_t> max_file_size;      ///< in bytes; a write beyond it fails, as on a full disk
  std::filesystem::path program = TUCANA_BUILD_DIR "/tucana";
};

/// A program as a child process, which is killed if it is still running at the end.
class Program {
 public:
  explicit Program(const std::vector<std::string>& arguments, const Launch& launch = {});
  ~Program();

  void signal(int number) const;
  bool running();
  Outcome wait();

 private:
  void collect(int flags);

  Scratch streams_;
  pid_t process_ = 0;
  std::optional<int> status_;
};

/// The arguments of a command line whose words hold no blanks.
std::vector<std::string> words(std::string_view line);

/// Runs the program to its end.
inline Outcome run_tucana(const std::vector<std::string>& arguments, const Launch& launch = {}) {
  return Program(arguments, launch).wait();
}

}  // namespace tucana::test
