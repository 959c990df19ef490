// Other processes, through Linux's /proc.
#pragma once

#include "tests/support/programs.h"

#include <QDir>

#include <csignal>

namespace rankscope {

/// The fields of /proc/PID/stat from the state on. Empty if the process is gone.
inline QList<QByteArray> statusOf(qint64 process) {
    QFile file(QString("/proc/%1/stat").arg(process));
    const QByteArray line = file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    return line.isEmpty() ? QList<QByteArray>() : line.mid(line.lastIndexOf(')') + 2).split(' ');
}

inline bool isAlive(qint64 process) {
    return statusOf(process).value(0, "Z") != "Z";
}

inline QList<qint64> childrenOf(qint64 parent) {
    QList<qint64> children;
    for (const QString& name : QDir("/proc").entryList({"[0-9]*"})) {
        if (statusOf(name.toLongLong()).value(1).toLongLong() == parent) {
            children << name.toLongLong();
        }
    }
    return children;
}

inline QList<qint64> descendantsOf(qint64 parent) {
    QList<qint64> all = childrenOf(parent);
    for (qsizetype index = 0; index < all.size(); ++index) {
        all += childrenOf(all[index]);
    }
    return all;
}

/// `name` is cmdline or environ. Empty if the process is gone.
inline QList<QByteArray> wordsOf(qint64 process, const char* name) {
    QFile file(QString("/proc/%1/%2").arg(process).arg(name));
    return file.open(QIODevice::ReadOnly) ? file.readAll().split('\0') : QList<QByteArray>();
}

inline void signal(qint64 process, int number) {
    if (process <= 1) {
        throw std::runtime_error("that process was not found");
    }
    ::kill(static_cast<pid_t>(process), number);
}

} // namespace rankscope
