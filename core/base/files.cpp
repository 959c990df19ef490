#include "core/base/files.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <array>
#include <fstream>
#include <random>

namespace rankscope {

namespace fs = std::filesystem;

ErrorValue fileError(std::string_view verb, const fs::path& path, int code) {
    std::string message = fmt::format("cannot {} {}: {}", verb, printable(path.string()),
                                      std::generic_category().message(code));
    const bool exhausted = code == ENOSPC || code == EMFILE || code == ENFILE;
    return exhausted ? unavailable(std::move(message)) : badInput(std::move(message));
}

Result<std::string> readFile(const fs::path& path, std::int64_t limit) {
    std::ifstream file(path, std::ios::binary);
    std::string contents;
    std::array<char, 65536> piece{};
    while (file && std::ssize(contents) <= limit) {
        file.read(piece.data(), piece.size());
        contents.append(piece.data(), static_cast<std::size_t>(file.gcount()));
    }
    if (std::ssize(contents) > limit) {
        return badInput(
            fmt::format("{} is larger than the limit of {}", printable(path.string()), formatBytes(limit)));
    }
    if (!file.eof()) {
        return fileError("read", path);
    }
    return contents;
}

FileReplacement::FileReplacement(const fs::path& target) : target_(target), draft_(target) {
    std::error_code missing;
    const fs::file_status status = fs::status(target, missing);
    if (fs::is_regular_file(status)) {
        // Through a symbolic link, replace the file and keep the link.
        target_ = fs::canonical(target, missing);
    } else if (fs::exists(status)) {
        return;
    }
    draft_ = target_;
    draft_ += fmt::format(".{:08x}.part", std::random_device{}());
}

FileReplacement::~FileReplacement() {
    if (draft_ != target_) {
        std::error_code alreadyGone;
        fs::remove(draft_, alreadyGone);
    }
}

Result<> FileReplacement::commit() {
    if (draft_ == target_) {
        return {};
    }
    std::error_code error;
    if (const fs::file_status old = fs::status(target_, error); fs::exists(old)) {
        fs::permissions(draft_, old.permissions(), error);
    }
    fs::rename(draft_, target_, error);
    if (error) {
        return fileError("write", target_, error.value());
    }
    return {};
}

Result<> checkWritable(const fs::path& path) {
    std::error_code missing;
    if (path.empty() || fs::is_directory(path, missing)) {
        return fileError("write", path, path.empty() ? ENOENT : EISDIR);
    }
    const FileReplacement replacement(path);
    if (replacement.draft() != path && !std::ofstream(replacement.draft())) {
        return fileError("write", path);
    }
    return {};
}

Result<> writeFile(const fs::path& path, std::string_view contents) {
    FileReplacement replacement(path);
    std::ofstream file(replacement.draft(), std::ios::binary);
    file.write(contents.data(), std::ssize(contents));
    file.close();
    if (!file) {
        return fileError("write", path);
    }
    return replacement.commit();
}

} // namespace rankscope
