// Whole-file reads, and writes that never leave half a file in place of a good one.
#pragma once

#include "core/base/pinned.h"
#include "core/base/result.h"

#include <cerrno>
#include <filesystem>
#include <string_view>

namespace rankscope {

/// "cannot <verb> <path>: <the system's reason>". A full disk is the machine's lack, the rest the user's.
ErrorValue fileError(std::string_view verb, const std::filesystem::path& path, int code = errno);

/// Refuses a file of more than `limit` bytes without reading it all.
Result<std::string> readFile(const std::filesystem::path& path, std::int64_t limit);

/// A file that is written under a draft name and then takes the place of its target in one step. The draft
/// is removed unless it was committed. A target that is no regular file, such as a pipe, is its own draft.
class FileReplacement : Pinned {
public:
    explicit FileReplacement(const std::filesystem::path& target);
    ~FileReplacement();

    [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }
    Result<> commit();

private:
    std::filesystem::path target_;
    std::filesystem::path draft_;
};

/// Finds out, before a long job, whether its result could be written to `path`. It changes nothing.
Result<> checkWritable(const std::filesystem::path& path);

Result<> writeFile(const std::filesystem::path& path, std::string_view contents);

} // namespace rankscope
