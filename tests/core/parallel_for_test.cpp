#include "core/parallel_for.hpp"

#include <gmock/gmock.h>

#include <stdexcept>
#include <string>

namespace tucana {
namespace {

TEST(ParallelFor, CallsEachIndexOnce) {
  for (const std::size_t count : {0, 1, 100, 10'001}) {
    std::vector<int> calls(count);
    parallel_for(
        count, [&](std::size_t i) { ++calls[i]; }, 16);
    EXPECT_EQ(calls, std::vector<int>(count, 1));
  }
}

TEST(ParallelFor, ThrowsTheExceptionOfTheLeastIndex) {
  const auto fail_from_5000 = [](std::size_t i) {
    if (i >= 5000) throw std::runtime_error(std::to_string(i));
  };
  EXPECT_THAT([&] { parallel_for(10'000, fail_from_5000, 16); },
              testing::ThrowsMessage<std::runtime_error>("5000"));
}

}  // namespace
}  // namespace tucana
