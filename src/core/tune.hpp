#pragma once
#include <cstdlib>
namespace tucana {
inline double tune(const char* name, double value) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::strtod(text, nullptr) : value;
}
}  // namespace tucana
