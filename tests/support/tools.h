// Other people's programs, as the judges of what is exported.
#pragma once

#include "tests/support/programs.h"

#include <QProcess>

#include <stdexcept>

namespace rankscope {

/// Its standard output. Throws unless it succeeds. `home` keeps the user's own settings and plugins out of
/// it.
inline QString toolOutput(const QString& program, const QStringList& arguments, const QString& home) {
    QProcess process;
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("HOME", home);
    environment.remove("XDG_CONFIG_HOME");
    process.setProcessEnvironment(environment);
    process.start(program, arguments);
    if (!process.waitForFinished(120'000) || process.exitStatus() != QProcess::NormalExit ||
        process.exitCode() != 0) {
        throw std::runtime_error(
            (program + " failed: " + process.errorString() + ' ' + process.readAllStandardError())
                .toStdString());
    }
    return process.readAllStandardOutput();
}

inline QStringList linesOf(const QString& text) {
    return text.split('\n', Qt::SkipEmptyParts);
}

} // namespace rankscope
