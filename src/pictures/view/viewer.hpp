#pragma once

#include "core/notify.hpp"
#include "pictures/view/live_link.hpp"
#include "pictures/view/recording.hpp"
#include "pictures/view/settings.hpp"

namespace tucana::view {

// Each opens a window, and returns when it is closed. Only for the main thread.

void play(const Recording& recording, const Settings& settings, bool paused, const Notify& notify);

/// If the run sends its folder at the end, the window goes on to play that. Otherwise it closes.
void watch(LiveLink& link, const Notify& notify);

}  // namespace tucana::view
