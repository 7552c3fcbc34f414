#include <gtest/gtest.h>

#include <cstdlib>

int main(int argc, char** argv) {
  // Compiled kernels, tucana's and PoCL's, are cached in the build folder and not in the user's home.
  setenv("XDG_CACHE_HOME", TUCANA_BUILD_DIR "/test-cache", 1);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
