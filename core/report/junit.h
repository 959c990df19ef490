// Reports as JUnit XML, which CI systems read: a test case for each lab.
#pragma once

#include "core/base/result.h"

#include <vector>

namespace rankscope {

struct TestCase {
    enum class Outcome : std::uint8_t { Passed, Failed, Error };

    std::string file; ///< as it was named
    std::string name;
    double seconds = 0;
    Outcome outcome = Outcome::Passed;
    std::string kind; ///< a verdict, or the kind of error
    std::string text; ///< the report for people, or the error; its first line sums it up
};

std::string junitXml(const std::vector<TestCase>& cases);

} // namespace rankscope
