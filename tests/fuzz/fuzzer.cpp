// libFuzzer's way into the readers. READER names one. With RECORDING set, it prints that as a seed instead.
#include "tests/fuzz/readers.h"

#include <iostream>
#include <map>

using namespace rankscope;

// NOLINTBEGIN(readability-identifier-naming, concurrency-mt-unsafe): the library's names, on one thread
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
    if (const char* recording = std::getenv("RECORDING")) {
        const Bytes seed = chunksOf(recording);
        std::cout.write(reinterpret_cast<const char*>(seed.data()), std::ssize(seed)).flush();
        std::_Exit(0);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const char* const kName = std::getenv("READER");
    static const auto kRead = std::map<std::string, void (*)(ByteView)>{
        {"recording", readAsRecording},
        {"capture", readAsCapture},
        {"header", readAsHeader}}.at(kName != nullptr ? kName : "recording");
    kRead(std::as_bytes(std::span(data, size)));
    return 0;
}
// NOLINTEND(readability-identifier-naming, concurrency-mt-unsafe)
