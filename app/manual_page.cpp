#include <fmt/core.h>

#include "core/text.hpp"
#include "outline.hpp"

namespace tucana::app {
namespace {

/// Text in which roff finds no request and no escape.
std::string plain(std::string_view text) {
  std::string safe = "\\&";
  for (const char c : text) {
    safe += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\n' ? "\n\\&" : std::string(1, c);
    if (c == '|') safe += "\\:";  // A long list of choices may break here.
  }
  return safe;
}

std::string section(const CommandOutline& command) {
  std::string page = fmt::format(".SH \"tucana {}\"\n{}.\n", command.name, plain(command.summary));
  std::string heading = "Options";
  for (const OptionOutline& option : command.options) {
    if (!option.flags.empty() && option.flags.back() == "--help") continue;
    if (!option.flags.empty() && option.heading != heading)
      page += fmt::format(".SS {}\n", plain(heading = option.heading));
    const std::string flags = join(option.flags, ", ");
    page += fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", plain(flags), flags.empty() ? "" : " ",
                        plain(option.value), plain(option.help));
  }
  if (!command.footer.empty()) page += fmt::format(".PP\n.nf\n{}\n.fi\n", plain(command.footer));
  return page;
}

}  // namespace

std::string manual_page(std::span<const CommandOutline> commands) {
  std::string page = R"(.TH TUCANA 1 "" "tucana )" TUCANA_VERSION R"(" "User Commands"
.nh
.ad l
.SH NAME
tucana \- direct N-body simulator for star clusters and few-body systems
.SH SYNOPSIS
.B tucana
.I COMMAND
.RI [ OPTION ]...
.br
.B tucana
.BR \-\-help " | " \-\-version
.SH DESCRIPTION
Follows stars under their mutual gravity on any OpenCL device. Results go to standard output, and progress and
messages to standard error.
)";
  for (const CommandOutline& command : commands)
    page += fmt::format(".TP\n.B {}\n{}\n", command.name, plain(command.summary));
  for (const CommandOutline& command : commands) page += section(command);
  return page + R"(.SH EXIT STATUS
0 when done; 1 after a failure while working; 2 for bad usage or input; 3 when a run was stopped early and is
ready to resume.
.SH FILES
Under the installation's prefix, the manual is in
.I share/doc/tucana
and the examples are in
.IR share/tucana/examples .
Compiled kernels are kept in
.IR $XDG_CACHE_HOME/tucana ,
or else in
.IR \(ti/.cache/tucana .
)";
}

}  // namespace tucana::app
