#pragma once

#include "core/notify.hpp"
#include "view/live_link.hpp"
#include "view/recording.hpp"
#include "view/settings.hpp"

namespace tucana::view {

// Each opens a window, and returns when it is closed. Only for the main thread.

void play(const Recording& recording, const Settings& settings, bool paused, const Notify& notify);

/// If the run sends its folder at the end, the window goes on to play that. Otherwise it closes.
void watch(LiveLink& link, const Notify& notify);

}  // namespace tucana::view
