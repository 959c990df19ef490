// libFuzzer's way into the readers. READER names one. With RECORDING set, it prints that as a seed instead.
#include "tests/fuzz/bare_chunks.h"
#include "tests/fuzz/readers.h"

#include <cstring>
#include <iostream>
#include <map>

using namespace rankscope;

// NOLINTBEGIN(readability-identifier-naming, concurrency-mt-unsafe): the library's names, on one thread
namespace {

std::string readerName() {
    const char* name = std::getenv("READER");
    return name != nullptr ? name : "recording";
}

} // namespace

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
    if (seed % 4 != 0 && readerName() == "recording") {
        std::mt19937_64 random(seed);
        const Bytes changed = withExtremeNumber(std::as_bytes(std::span(data, size)), random);
        if (!changed.empty() && changed.size() <= room) {
            std::memcpy(data, changed.data(), changed.size());
            return changed.size();
        }
    }
    return LLVMFuzzerMutate(data, size, room);
}

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
    if (const char* recording = std::getenv("RECORDING")) {
        const Bytes seed = chunksOf(recording);
        std::cout.write(reinterpret_cast<const char*>(seed.data()), std::ssize(seed)).flush();
        std::_Exit(0);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const auto kRead = std::map<std::string, bool (*)(ByteView)>{
        {"recording", readAsRecording},
        {"capture", readAsCapture},
        {"header", readAsHeader}}.at(readerName());
    kRead(std::as_bytes(std::span(data, size)));
    return 0;
}
// NOLINTEND(readability-identifier-naming, concurrency-mt-unsafe)
