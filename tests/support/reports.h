// Runs labs through the command line, many to a call.
#pragma once

#include "tests/support/programs.h"

#include <QJsonDocument>

namespace rankscope {

/// One report for each lab. It throws if any is missing.
inline QList<QJsonObject> runAll(const QStringList& labs, const QStringList& flags = {}) {
    const Scratch scratch;
    QStringList arguments = QStringList{"run", "--json", "--timeout", "120"} + flags;
    for (const QString& lab : labs) {
        arguments << scratch.write(QString("%1.toml").arg(arguments.size()), lab.toUtf8());
    }
    const Finished finished = cli(arguments);
    if (jsonLines(finished.out).size() != labs.size()) {
        throw std::runtime_error(finished.err.toStdString());
    }
    return jsonLines(finished.out);
}

inline QByteArray textOf(const QJsonObject& object) {
    return QJsonDocument(object).toJson(QJsonDocument::Compact);
}

} // namespace rankscope
