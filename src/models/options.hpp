#pragma once

#include "core/option.hpp"
#include "models/settings.hpp"

namespace tucana {

/// The row "model", which names the profile.
Option profile_option(ModelSettings& settings);

/// All other rows. Each judges its own value; `check_model_settings` judges them together.
Options model_options(ModelSettings& settings);

}  // namespace tucana
