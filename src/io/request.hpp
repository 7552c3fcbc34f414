#pragma once

#include <optional>
#include <string>

#include "io/read.hpp"

namespace tucana {

/// ReadOptions, parsed for the readers.
struct Request {
  std::string format;  ///< in lower case; empty if the content is to tell
  std::string part;    ///< what follows the colon in `--format amuse:2`
  std::string columns;
  std::optional<Units> units;
};

/// Which of a file's `count` frames, sets or tables `part` names, counted from 0. The user counts from 1, and
/// gets the last by default. `plural` says what they are, for the message.
std::size_t chosen_part(const Input& input, std::string_view part, std::size_t count,
                        std::string_view plural);

/// The same for frames. It tells the user if the last was taken by default.
std::size_t chosen_frame(Input& input, std::string_view part, std::size_t count);

/// Throws InputError if --columns was given, for a format whose columns are fixed.
void refuse_column_list(const Input& input, const Request& request);

/// Throws InputError if `count` is beyond the limit on stars.
void check_star_count(const Input& input, std::size_t count);

/// Tells the user of datasets or fields that could not become columns.
void note_left_out(Input& input, const std::vector<std::string>& names);

}  // namespace tucana
