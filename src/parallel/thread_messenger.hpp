#pragma once

#include <memory>
#include <vector>

#include "parallel/messenger.hpp"

namespace tucana {

/// Connected messengers, one for each of `ranks` threads.
std::vector<std::unique_ptr<Messenger>> thread_messengers(int ranks);

}  // namespace tucana
