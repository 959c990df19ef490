// The labs in resources/lessons, which are built into the programs.
#pragma once

#include "core/base/text.h"

#include <vector>

namespace rankscope {

inline constexpr std::string_view kLessonPrefix = "lesson:";

struct Lesson {
    std::string_view name;
    std::string_view text;
};

/// In the order in which they are best taken.
std::span<const Lesson> lessons();

inline Result<Lesson> findLesson(std::string_view name) {
    std::vector<std::string_view> names;
    for (const Lesson& lesson : lessons()) {
        if (equalIgnoringCase(lesson.name, name)) {
            return lesson;
        }
        names.push_back(lesson.name);
    }
    return unknownName("lesson", name, names);
}

} // namespace rankscope
