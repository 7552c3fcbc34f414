#include "outline.hpp"

namespace tucana::app {

std::string version_text() {
  return "tucana " TUCANA_VERSION
         "\n"
         "built by:  " TUCANA_BUILT_BY
         "\n"
         "libraries: " TUCANA_BUILT_WITH
         "\n"
         "modules:   " TUCANA_MODULES;
}

}  // namespace tucana::app
