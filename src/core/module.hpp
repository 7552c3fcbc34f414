#pragma once

#include <string>

namespace tucana {

/// The address of `tucana_module` in the module `name`, which stays loaded. Throws an Error that says what
/// to do if the module was not built, or if a library that it needs is missing.
const void* module_exports(const std::string& name);

/// A module is a part of tucana that is loaded only when it is used, so that the program starts on machines
/// without that part's libraries. CMake's `tucana_module` builds it. It defines one table of functions,
///
///     extern "C" const Table tucana_module{...};
///
/// and the table's type names the module: `static constexpr const char* module_name = "plot";`.
template <class Table>
const Table& load_module() {
  return *static_cast<const Table*>(module_exports(Table::module_name));
}

}  // namespace tucana
