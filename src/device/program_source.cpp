#include "device/program_source.hpp"

#include <fstream>
#include <iomanip>
#include <optional>
#include <set>
#include <sstream>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "device/embedded_kernels.hpp"

namespace tucana {
namespace {

/// The text of the file in `kernel_dir` that stands in for a source; nothing if there is none.
std::optional<std::string> replacement(const std::string& name, const std::filesystem::path& kernel_dir) {
  for (const auto& path : {kernel_dir / name, kernel_dir / std::filesystem::path(name).filename()}) {
    if (kernel_dir.empty() || !std::filesystem::exists(path)) continue;
    const std::ifstream file(path);
    if (!file) throw InputError("cannot read the kernel source '{}'", path.string());
    std::ostringstream text;
    text << file.rdbuf();
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    return text.str().substr(text.view().starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  }
  return {};
}

class Expansion {
 public:
  explicit Expansion(std::filesystem::path kernel_dir) : kernel_dir_(std::move(kernel_dir)) {}

  /// The #line marks make the compiler's messages point into the right file.
  std::string expand(const std::string& name, int depth = 0) {
    constexpr int deepest = 32;
    if (depth > deepest) throw InputError("the kernel source '{}' includes itself", name);
    if (included_once_.contains(name)) return {};
    std::string text = fmt::format("#line 1 \"{}\"\n", name);
    std::istringstream lines(read(name));
    int number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
      constexpr std::string_view include = "#include \"";
      const std::string_view code = trimmed(line);
      if (code.starts_with(include)) {
        const std::string_view rest = code.substr(include.size());
        text += expand(std::string(rest.substr(0, rest.find('"'))), depth + 1);
        line = fmt::format("#line {} \"{}\"", number + 1, name);
      } else if (code.starts_with("#pragma once")) {
        included_once_.insert(name);
        line.clear();
      }
      text += line + '\n';
    }
    return text;
  }

 private:
  std::string read(const std::string& name) const {
    if (auto text = replacement(name, kernel_dir_)) return std::move(*text);
    const auto embedded = embedded_kernels().find(name);
    if (embedded == embedded_kernels().end()) throw InputError("there is no kernel source '{}'", name);
    return embedded->second;
  }

  std::filesystem::path kernel_dir_;
  std::set<std::string> included_once_;
};

}  // namespace

std::string program_source(const std::string& file, const Defines& defines,
                           const std::filesystem::path& kernel_dir) {
  std::string text;
  for (const auto& [name, value] : defines) text += fmt::format("#define {} {}\n", name, value);
  return text + Expansion(kernel_dir).expand(file);
}

std::vector<std::string> replaced_sources(const std::filesystem::path& kernel_dir) {
  if (!std::filesystem::is_directory(kernel_dir))
    throw InputError("the kernel directory '{}' does not exist", kernel_dir.string());
  std::vector<std::string> names;
  for (const auto& [name, built_in] : embedded_kernels()) {
    auto text = replacement(name, kernel_dir);
    if (!text) continue;
    std::erase(*text, '\r');
    if (name.starts_with("shared/") && *text != built_in) {
      throw InputError(
          "{} in the kernel directory '{}' differs from the built-in one. The host is compiled with the "
          "shared "
          "headers too, and would disagree with the device; edit it in kernels/ and rebuild tucana",
          name, kernel_dir.string());
    }
    names.push_back(name);
  }
  return names;
}

std::string name_places(std::string log, const std::string& source) {
  constexpr std::string_view mark = "<kernel>:", directive = "#line ";
  for (std::size_t at = 0; (at = log.find(mark, at)) != std::string::npos; ++at) {
    std::size_t digits = 0;
    const int wanted = std::stoi(log.substr(at + mark.size(), 12), &digits);
    std::string file, line;
    int number = 1;
    std::istringstream lines(source);
    for (int passed = 1; passed < wanted && std::getline(lines, line); ++passed, ++number) {
      if (!line.starts_with(directive)) continue;
      std::istringstream(line.substr(directive.size())) >> number >> std::quoted(file);
      --number;
    }
    if (!file.empty()) log.replace(at, mark.size() + digits, fmt::format("{}:{}", file, number));
  }
  return log;
}

}  // namespace tucana
