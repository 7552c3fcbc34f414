#include "support/program.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>

#include "core/text.hpp"

namespace tucana::test {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1, nullptr);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& changes) {
  std::vector<std::string> entries;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string entry = *inherited;
    if (!changes.contains(entry.substr(0, entry.find('=')))) entries.push_back(entry);
  }
  for (const auto& [name, value] : changes) entries.emplace_back(name).append("=").append(value);
  return entries;
}

}  // namespace

Program::Program(const std::vector<std::string>& arguments, const Launch& launch) {
  // The tests have threads, so the child may not allocate: everything is made ready before the fork.
  std::vector<std::string> words{launch.program};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<std::string> environment = environment_with(launch.environment);
  const std::vector<char*> argv = pointers_to(words);
  const std::vector<char*> envp = pointers_to(environment);
  const std::filesystem::path out = streams_ / "out";
  const std::filesystem::path err = streams_ / "err";

  process_ = fork();
  if (process_ < 0) throw std::runtime_error("cannot start the program");
  if (process_ > 0) return;

  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(open(out.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDOUT_FILENO);
  dup2(open(err.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDERR_FILENO);
  if (launch.max_file_size) {
    const rlimit limit{*launch.max_file_size, *launch.max_file_size};
    setrlimit(RLIMIT_FSIZE, &limit);
    std::signal(SIGXFSZ, SIG_IGN);
  }
  if (launch.folder.empty() || chdir(launch.folder.c_str()) == 0) execve(argv[0], argv.data(), envp.data());
  _exit(127);
}

Program::~Program() {
  signal(SIGKILL);
  collect(0);
}

void Program::signal(int number) const {
  if (!status_) kill(process_, number);
}

bool Program::running() {
  collect(WNOHANG);
  return !status_;
}

Outcome Program::wait() {
  collect(0);
  return {status_.value_or(-1), contents(streams_ / "out"), contents(streams_ / "err")};
}

void Program::collect(int flags) {
  int status = 0;
  if (status_ || waitpid(process_, &status, flags) != process_) return;
  status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

std::vector<std::string> words(std::string_view line) {
  const auto pieces = split(line, ' ');
  return {pieces.begin(), pieces.end()};
}

}  // namespace tucana::test
