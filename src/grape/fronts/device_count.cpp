#include "grape/library.hpp"
#include "tucana/grape6.h"

int get_device_count() {
  int count = 0;
  tucana::grape::succeeds(__func__, [&] { count = tucana::grape::device_count(); });
  return count;
}
