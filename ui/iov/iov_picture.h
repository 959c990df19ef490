// One message as five rows, joined by bands that show the same bytes: the send buffer, what the sender's IOV
// points at, the wire, what the receiver's IOV points at, and the receive buffer.
#pragma once

#include "ui/model/moment.h"

class QPainter;
class QRectF;

namespace rankscope::ui {

/// `message` must be one of the moment's.
void paintIovPicture(QPainter& painter, const QRectF& area, const Moment& moment, const MessageView& message);

} // namespace rankscope::ui
