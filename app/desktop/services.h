#pragma once

#include "app/capture/pcap.h"
#include "app/front/documents.h"
#include "app/front/start_run.h"
#include "ui/model/services.h"

namespace rankscope {

inline constexpr ui::Services kDesktopServices{startRun, exportPcap, holdsEvents, openEvents, loadLabText};

} // namespace rankscope
