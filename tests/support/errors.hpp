#pragma once

#include <gmock/gmock.h>

/// Expects that `statement` throws `Type` with a message that contains `text`.
#define EXPECT_ERROR(Type, statement, text) \
  EXPECT_THAT([&] { statement; }, testing::ThrowsMessage<Type>(testing::HasSubstr(text)))
