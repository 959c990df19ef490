// std::filesystem::path reads a std::string through mbrtowc, and msvcrt has no locale for UTF-8. So the
// linker sends those calls here.
#include <windows.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cwchar>
#include <utility>

/// A character that needs two units gives one for each half of its four bytes.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the linker's name
extern "C" std::size_t __wrap_mbrtowc(wchar_t* unit, const char* bytes, std::size_t count,
                                      std::mbstate_t* state) {
    auto& second = *reinterpret_cast<wchar_t*>(state);
    if (second != 0) {
        *unit = std::exchange(second, 0);
        return 2;
    }
    const std::size_t length =
        std::clamp<std::size_t>(std::countl_one(static_cast<unsigned char>(*bytes)), 1, count);
    std::array<wchar_t, 4> units{};
    const bool pair =
        ::MultiByteToWideChar(CP_UTF8, 0, bytes, static_cast<int>(length), units.data(), units.size()) == 2 &&
        length == 4;
    *unit = units[0];
    second = pair ? units[1] : L'\0';
    return pair ? 2 : length;
}
