// Reads a capture with libpcap alone, as any other program would.
#pragma once

#include <QByteArray>
#include <QList>
#include <QString>
#include <QtEndian>

#include <pcap/pcap.h>

#include <array>
#include <memory>
#include <stdexcept>

namespace rankscope {

struct CapturedPacket {
    static constexpr int kPrefixSize = 20;

    QByteArray bytes;
    qint64 trueLength = 0;
    qint64 nanoseconds = 0;

    // The places are those of docs/formats.md.
    [[nodiscard]] int type() const { return bytes[kPrefixSize]; }
    [[nodiscard]] int source() const {
        return qFromLittleEndian<qint32>(bytes.constData() + kPrefixSize + 12);
    }
    [[nodiscard]] int dest() const { return qFromLittleEndian<qint32>(bytes.constData() + kPrefixSize + 16); }
    [[nodiscard]] int tag() const { return qFromLittleEndian<qint32>(bytes.constData() + kPrefixSize + 20); }
    [[nodiscard]] qint64 messageBytes() const {
        return qFromLittleEndian<qint64>(bytes.constData() + kPrefixSize + 24);
    }
    [[nodiscard]] QByteArray payload() const { return bytes.mid(kPrefixSize + 88); }
};

/// Throws unless it is a whole capture of link type 252 whose records all name the protocol `rankscope`.
inline QList<CapturedPacket> readCapture(const QString& path) {
    std::array<char, PCAP_ERRBUF_SIZE> reason{};
    const std::unique_ptr<pcap_t, decltype(&pcap_close)> pcap(
        pcap_open_offline_with_tstamp_precision(qPrintable(path), PCAP_TSTAMP_PRECISION_NANO, reason.data()),
        pcap_close);
    if (!pcap || pcap_datalink(pcap.get()) != 252) {
        throw std::runtime_error(pcap ? "the link type is wrong" : reason.data());
    }
    const QByteArray prefix = QByteArray::fromHex("000c000c") + "rankscope" + QByteArray(7, '\0');
    QList<CapturedPacket> packets;
    while (true) {
        pcap_pkthdr* header = nullptr;
        const u_char* data = nullptr;
        const int status = pcap_next_ex(pcap.get(), &header, &data);
        if (status == PCAP_ERROR_BREAK) {
            return packets;
        }
        if (status != 1 || !QByteArrayView(data, header->caplen).startsWith(prefix)) {
            throw std::runtime_error("a record is damaged");
        }
        packets.push_back({QByteArrayView(data, header->caplen).toByteArray(), header->len,
                           header->ts.tv_sec * qint64{1'000'000'000} + header->ts.tv_usec});
    }
}

} // namespace rankscope
