#pragma once

#include "app/capture/dissector.h"
#include "app/capture/pcap.h"
#include "app/export/export.h"
#include "app/front/documents.h"
#include "app/front/start_run.h"
#include "ui/model/services.h"

namespace rankscope {

inline constexpr ui::Services kDesktopServices{startRun,      exportRecording,  exportLab,
                                               holdsEvents,   openEvents,       loadLabText,
                                               isWireCapture, installDissector, wiresharkArguments};

} // namespace rankscope
