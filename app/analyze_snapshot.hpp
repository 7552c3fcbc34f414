#pragma once

#include <functional>

#include "analyze_options.hpp"
#include "row_printer.hpp"

namespace tucana::app {

/// Measures one file, and hands the rows of the table that the options ask for to `print`, some at a time.
/// `in_run` says that the file is a snapshot in a run's folder, whose stored potentials may be used.
void analyze_snapshot(const Input& input, bool in_run, AnalyzeOptions& options,
                      const std::function<void(std::vector<Row>)>& print);

/// A row with the columns of that table.
Row example_row(const AnalyzeOptions& options);

}  // namespace tucana::app
