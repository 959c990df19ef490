#include "channels/links/tcp/berkeley.h"
#include "channels/links/tcp/socket.h"

#include <iphlpapi.h>

#include <filesystem>

namespace rankscope {
namespace {

constexpr std::size_t kMostSlices = 1024;

/// A call counts its bytes in 32 bits, and takes all of a write into the system's memory if it takes any.
constexpr std::size_t kMostBytes = std::size_t{1} << 20;

std::vector<WSABUF> buffersOf(std::span<const IoSlice> slices) {
    std::vector<WSABUF> buffers;
    std::size_t room = kMostBytes;
    for (auto slice = slices.begin(); slice != slices.end() && room > 0; ++slice) {
        const std::size_t size = std::min(slice->size, room);
        buffers.push_back({static_cast<ULONG>(size), reinterpret_cast<char*>(slice->data)});
        room -= size;
    }
    return buffers;
}

} // namespace

namespace berkeley {

int openSocket(int kind) {
    [[maybe_unused]] static const int kStarted = [] {
        WSADATA version{};
        return ::WSAStartup(WINSOCK_VERSION, &version); // if it fails, so does each call
    }();
    return static_cast<int>(::socket(AF_INET, kind, 0));
}

int acceptOn(int listener) {
    return static_cast<int>(::accept(listener, nullptr, nullptr));
}

/// A child gets only the handles that are listed for it.
bool prepare(int handle) {
    u_long on = 1;
    return ::ioctlsocket(handle, FIONBIO, &on) == 0;
}

bool isConnecting() {
    return shouldRetry() || ::WSAGetLastError() == WSAECONNREFUSED;
}

bool callerLeft() {
    return ::WSAGetLastError() == WSAECONNRESET;
}

Result<std::vector<Interface>> interfacesThatAreUp() {
    ULONG size = 0;
    ::GetAdaptersAddresses(AF_INET, 0, nullptr, nullptr, &size);
    std::vector<IP_ADAPTER_ADDRESSES> list((size / sizeof(IP_ADAPTER_ADDRESSES)) + 1);
    if (const ULONG code = ::GetAdaptersAddresses(AF_INET, 0, nullptr, list.data(), &size);
        code != NO_ERROR) {
        ::SetLastError(code);
        return systemError("list the network interfaces");
    }
    std::vector<Interface> interfaces;
    for (const IP_ADAPTER_ADDRESSES* each = list.data(); each != nullptr; each = each->Next) {
        if (each->OperStatus == IfOperStatusUp && each->FirstUnicastAddress != nullptr) {
            const auto* address =
                reinterpret_cast<const sockaddr_in*>(each->FirstUnicastAddress->Address.lpSockaddr);
            interfaces.push_back(
                {std::filesystem::path(each->FriendlyName).string(), ntohl(address->sin_addr.s_addr)});
        }
    }
    return interfaces;
}

} // namespace berkeley

Moved Socket::read(std::span<const IoSlice> slices) const {
    std::vector<WSABUF> buffers = buffersOf(slices);
    DWORD bytes = 0;
    DWORD flags = 0;
    if (::WSARecv(handle(), buffers.data(), static_cast<DWORD>(buffers.size()), &bytes, &flags, nullptr,
                  nullptr) != 0) {
        return {0, !shouldRetry()};
    }
    return {bytes, bytes == 0};
}

Moved Socket::write(std::span<const IoSlice> slices) const {
    std::vector<WSABUF> buffers = buffersOf(slices);
    DWORD bytes = 0;
    if (::WSASend(handle(), buffers.data(), static_cast<DWORD>(buffers.size()), &bytes, 0, nullptr,
                  nullptr) != 0) {
        return {0, !shouldRetry()};
    }
    return {bytes};
}

std::size_t Socket::maxSlices() {
    return kMostSlices;
}

} // namespace rankscope
