// The binary interfaces against the installed libraries and headers, and the ways to build and load a
// program.
#include "tests/mpi/mpi_tools.h"
#include "tests/support/checks.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QRegularExpression>

using namespace rankscope;

class InterfaceTest : public QObject {
    Q_OBJECT
    using Interface = Toolkit::Interface;

    /// With their sizes.
    [[nodiscard]] QMap<QString, int> symbols(const QString& library, const QString& which,
                                             const QString& pattern) const {
        QMap<QString, int> found;
        const QRegularExpression wanted(pattern);
        for (const QString& line :
             sortedLines(tools_.run({"nm", "-D", which, "--portability", library}).out)) {
            if (const QStringList words = line.split(' '); words.first().contains(wanted)) {
                found[words.first()] = words.value(3).toInt(nullptr, 16);
            }
        }
        return found;
    }

    [[nodiscard]] QString systemLibrary(const QString& name) const {
        return tools_.run({"cc", "-print-file-name=" + name}).out.trimmed();
    }

    static QString ownLibrary(Interface interface) {
        return programPath("../lib/rankscope/" + QStringList{"libmpi.so.12", "libmpi_abi.so.1",
                                                             "libmpi.so.40"}[static_cast<int>(interface)]);
    }

    static QString ring() { return programPath("../share/rankscope/examples/ring.c"); }

    /// The rows of constants.txt: a name, and its values.
    static QList<QStringList> constants() {
        QList<QStringList> rows;
        for (const QString& line :
             sortedLines(contentsOf(sourcePath("../../../app/rank/interfaces/constants.txt")))) {
            if (line.startsWith("MPI_")) {
                rows << line.split(' ', Qt::SkipEmptyParts);
            }
        }
        return rows;
    }

    static void addToolkits(bool installedOnly) {
        QTest::addColumn<Toolkit>("toolkit");
        for (const Toolkit& toolkit : toolkits()) {
            if (!installedOnly || !toolkit.library.isEmpty()) {
                QTest::newRow(qPrintable(toolkit.name)) << toolkit;
            }
        }
    }

    static QString doctor(const QString& program) {
        const Finished finished = cli({"doctor", program});
        return QString(finished.out + finished.err).simplified();
    }

    MpiTools tools_;

private slots:
    static void exportsAllThatProgramsAndBindingsImport_data() { addToolkits(true); }

    void exportsAllThatProgramsAndBindingsImport() {
        QFETCH(const Toolkit, toolkit);
        const QMap<QString, int> ours = symbols(ownLibrary(toolkit.interface), "--defined-only", ".");
        const QDir folder = QFileInfo(toolkit.library).dir();
        QStringList wanted =
            symbols(toolkit.library, "--defined-only", "^P?MPIX?_.*[a-z]|^OMPI_C_|^MPIR_Dup_fn").keys();
        QVERIFY(wanted.size() > 800);
        const bool open = toolkit.interface == Interface::OpenMpi;
        const QStringList bindings = open ? QStringList{"libmpi_usempi*.so.40", "libmpi_cxx.so.40"}
                                          : QStringList{"libmpi*fort.so.12", "libmpi*cxx.so.12"};
        for (const QString& binding :
             toolkit.interface != Interface::Standard ? folder.entryList(bindings) : QStringList()) {
            wanted << symbols(folder.filePath(binding), "--undefined-only", "^P?MPI|^[op]?mpi").keys();
        }
        if (open) {
            wanted << symbols(folder.filePath("libmpi_mpifh.so.40"), "--defined-only", "^p?mpix?_.*[^_]_$")
                          .keys();
        }
        wanted.removeIf([&](const QString& name) { return ours.contains(name); });
        QCOMPARE(wanted.join(' '), "");
        // The loader warns of an object that is larger than the program's copy. A handler is a function.
        const QMap<QString, int> objects = symbols(toolkit.library, "--defined-only",
                                                   "^ompi_(mpi_(?!.*_comm_handler$)|message_|request_null$)");
        for (const QString& name : objects.keys()) {
            QVERIFY2(ours.value(name, objects[name]) == objects[name], qPrintable(name));
        }
    }

    static void everyValueIsThatOfTheHeader_data() { addToolkits(false); }

    void everyValueIsThatOfTheHeader() {
        QFETCH(const Toolkit, toolkit);
        const int column = 1 + static_cast<int>(toolkit.interface);
        // A header may lack the constants of a later standard, which may be macros or enumerators.
        const QString header = tools_
                                   .run(QStringList{toolkit.c, "-E", "-dD",
                                                    tools_.scratch.write("empty.c", "#include <mpi.h>\n")} +
                                        toolkit.flags)
                                   .out;
        QString text = "#include <mpi.h>\n#include <stddef.h>\n#include <stdio.h>\nint main(void) {\n";
        const auto compare = [&](const QString& name, const QString& value) {
            text += QString("if ((long)(%1) != (long)(%2)) printf(\"%1 is %ld\\n\", (long)(%1));\n")
                        .arg(name, value);
        };
        int compared = 0;
        for (const QStringList& row : constants()) {
            const QRegularExpression defined(
                QString(
                    R"((#define +%1 +(?!\(?THIS_SYMBOL|MPI_DATATYPE_NULL|\(\(MPI_Datatype\)MPI_DATATYPE_NULL)|^\s*%1\b))")
                    .arg(row[0]),
                QRegularExpression::MultilineOption);
            if (row[column] != "-" && header.contains(defined)) {
                const QString& value = row[column];
                compare(row[0], value.startsWith("ompi_") ? '&' + value : "(int)" + value);
                ++compared;
            }
        }
        QVERIFY2(compared > 200, qPrintable(QString::number(compared)));
        const bool mpich = toolkit.interface == Interface::Mpich;
        compare("sizeof(MPI_Status)", QStringList{"20", "32", "24"}[column - 1]);
        compare("offsetof(MPI_Status, MPI_SOURCE)", mpich ? "8" : "0");
        compare("offsetof(MPI_Status, MPI_TAG)", mpich ? "12" : "4");
        compare("offsetof(MPI_Status, MPI_ERROR)", mpich ? "16" : "8");
        compare("MPI_STATUS_IGNORE", mpich ? "1" : "0");
        compare("MPI_STATUSES_IGNORE", mpich ? "1" : "0");
        for (const QString type :
             {"Comm", "Datatype", "Errhandler", "Group", "Info", "Message", "Op", "Request", "Win"}) {
            compare("sizeof(MPI_" + type + ")", mpich ? "4" : "8");
        }
        for (const QString type : {"Aint", "Count", "Offset", "File"}) {
            compare("sizeof(MPI_" + type + ")", "8");
        }
        const QString program = tools_.buildWith(
            toolkit, tools_.scratch.write("values.c", text.toUtf8() + "}\n"), {"-Wl,--as-needed"});
        const Finished finished = tools_.run({program});
        QCOMPARE(outcomeOf(finished), "0");
        QCOMPARE(finished.out, "");
    }

    static void everyFortranValueIsThatOfTheHeader_data() { addToolkits(true); }

    void everyFortranValueIsThatOfTheHeader() {
        QFETCH(const Toolkit, toolkit);
        if (toolkit.interface != Interface::OpenMpi) {
            return; // the others have the values of C
        }
        const QDir folder(tools_.run({toolkit.c, "--showme:incdirs"}).out.trimmed().split(' ').first());
        const QString header =
            contentsOf(folder.filePath("mpif-constants.h")) + contentsOf(folder.filePath("mpif-handles.h"));
        int compared = 0;
        for (const QStringList& row : constants()) {
            const QRegularExpressionMatch found =
                QRegularExpression(QString(R"(\(%1=(-?\d+)\))").arg(row[0])).match(header);
            if (found.hasMatch()) {
                QCOMPARE(row[0] + ' ' + row.last(), row[0] + ' ' + found.captured(1));
                ++compared;
            }
        }
        QVERIFY2(compared > 180, qPrintable(QString::number(compared)));
    }

    static void everyPrototypeIsThatOfTheHeader_data() { addToolkits(true); }

    // C accepts a second declaration only if it agrees with the first.
    void everyPrototypeIsThatOfTheHeader() {
        QFETCH(const Toolkit, toolkit);
        QString text = "#include <mpi.h>\n";
        const QString header =
            tools_
                .run(QStringList{toolkit.c, "-E", tools_.scratch.write("empty.c", text.toUtf8())} +
                     toolkit.flags)
                .out;
        int compared = 0;
        for (const QRegularExpressionMatch& match :
             QRegularExpression(R"(^\w+ (MPIX?_\w+)\(.*\)(?=,$))", QRegularExpression::MultilineOption)
                 .globalMatch(contentsOf(programPath("../include/rankscope/mpi.h")))) {
            // The first have been removed from the standard, and lack const; the others are macros in some
            // headers.
            if (!match.captured(1).contains(QRegularExpression(
                    "_(Type_(hindexed|struct)|Address|Aint_.*|Status_get_.*)$|_(c2f|f2c)$")) &&
                header.contains(' ' + match.captured(1) + '(')) {
                text += match.captured() + ";\n";
                ++compared;
            }
        }
        QVERIFY2(compared > 180, qPrintable(QString::number(compared)));
        QCOMPARE(outcomeOf(tools_.run(QStringList{toolkit.c, "-fsyntax-only",
                                                  tools_.scratch.write("prototypes.c", text.toUtf8())} +
                                      toolkit.flags)),
                 "0");
    }

    static void theManualListsWhatIsCovered() {
        const QByteArray list = contentsOf(programPath("../generated/function_list.md"));
        QVERIFY(list.contains("`Send`"));
        QVERIFY2(contentsOf(sourcePath("../../../docs/interfaces.md")).contains(list), "Run ./dev format.");
    }

    static void aProfilerThatIsLinkedInIsCalled_data() { addToolkits(false); }

    void aProfilerThatIsLinkedInIsCalled() {
        QFETCH(const Toolkit, toolkit);
        const QString profiler = tools_.buildWith(toolkit, "profiler.c", {"-shared", "-fPIC"});
        const QString rpath = "-Wl,--disable-new-dtags,-rpath," + QFileInfo(toolkit.library).path();
        for (const QStringList& flags : {QStringList{profiler}, QStringList{profiler, rpath}}) {
            const Finished finished = tools_.onRankscope(2, {tools_.buildWith(toolkit, ring(), flags)});
            QCOMPARE(outcomeOf(finished), "0");
            QCOMPARE(sortedLines(finished.out).filter("sends"), QStringList({"sends: 0", "sends: 1"}));
            QCOMPARE(tools_.report()["operations"].toArray().last()["stack"][0]["function"].toString(),
                     "main");
        }
    }

    void largeThreadLocalStorageIsNoObstacle() {
        const QString storage = tools_.scratch.write(
            "storage.c", "__thread char room[1 << 20] __attribute__((tls_model(\"initial-exec\")));\n"
                         "char* own(void) { return room; }");
        const QString library = tools_.build(storage, {"-shared", "-fPIC"}, "cc");
        QCOMPARE(outcomeOf(tools_.onRankscope(2, {tools_.build(ring(), {"-Wl,--no-as-needed", library})})),
                 "0");
    }

    void aRestartLeavesTheEnvironmentAsItWas() {
        const QString source =
            tools_.scratch.write("variables.c", "#include <mpi.h>\n#include <stdlib.h>\n"
                                                "int main(void) { MPI_Init(0, 0); MPI_Finalize(); return "
                                                "system(\"env | grep -e ^LD_ -e RESTART\"); }");
        const QString rpath =
            "-Wl,--disable-new-dtags,-rpath," + QFileInfo(systemLibrary("libmpich.so.12")).canonicalPath();
        const Finished plain = tools_.onRankscope(1, {tools_.build(source)});
        RS_CONTAINS(plain.out, "LD_PRELOAD=");
        QCOMPARE(sortedLines(tools_.onRankscope(1, {tools_.build(source, {rpath})}).out),
                 sortedLines(plain.out));
    }

    void twoInterfacesInOneProcessAreNamed() {
        const QString profiler = tools_.build("profiler.c", {"-shared", "-fPIC"});
        const Finished finished = tools_.onRankscope(2, {tools_.build(ring(), {profiler}, "mpicc.openmpi")});
        QCOMPARE(finished.status, 2);
        RS_CONTAINS(finished.err, "and another MPI with a different binary interface");
    }

    void loadsHoweverTheProgramWasLinked() {
        const QString ring = InterfaceTest::ring();
        const QString systemFolder = QFileInfo(systemLibrary("libmpich.so.12")).canonicalPath();
        const QString needsRealFortran =
            tools_.build(tools_.scratch.write("bindings.c", "int unused;"),
                         {"-shared", "-Wl,--no-as-needed,--disable-new-dtags,-rpath," + systemFolder,
                          systemLibrary("libmpi_mpifh.so.40")},
                         "cc");
        for (const QStringList& command :
             {QStringList{tools_.build(ring, {"-O2", "-no-pie", "-Wl,-z,now"})},
              QStringList{tools_.build(ring, {"-Wl,--disable-new-dtags,-rpath," + systemFolder})},
              QStringList{tools_.build(ring, {"-Wall", "-Wextra", "-Wpedantic", "-Werror"},
                                       programPath("rankscope-mpicc"))},
              QStringList{"sh", "-c", "\"$0\"; exit", tools_.build(ring)},
              QStringList{tools_.build(ring, {"-no-pie", "-fno-pic", "-Wl,-z,now"}, "mpicc.openmpi")},
              QStringList{"env", "LD_BIND_NOW=1",
                          tools_.build(ring, {"-Wl,--no-as-needed", needsRealFortran}, "mpicc.openmpi")},
              QStringList{"env", "LD_LIBRARY_PATH=" + systemFolder,
                          tools_.build(ring, {}, "mpicc.openmpi")}}) {
            const Finished finished = tools_.onRankscope(3, command);
            QCOMPARE(outcomeOf(finished), "0");
            QCOMPARE(finished.out, "The token has passed 3 ranks, and holds 3.\n");
            QCOMPARE(finished.err, "");
            QCOMPARE(tools_.report()["operation_count"], 6);
        }
        for (const char* compiler : {"mpicxx.mpich", "mpicxx.openmpi"}) {
            QCOMPARE(tools_.onRankscope(4, {tools_.build("classes.cc", {}, compiler)}).out, "6\n");
        }
    }

    void aLibraryThatIsOpenedLateIsReplacedToo() {
        // Only the program's own search path has the plug-in, and only the plug-in's has its MPI.
        // AddressSanitizer calls dlopen in the program's place, which loses the program's path.
        const QString rpath = "-Wl,--no-as-needed,--disable-new-dtags,-rpath," +
                              QFileInfo(systemLibrary("libmpi.so.40")).canonicalPath();
        const QString plugin = tools_.build("profiler.c", {"-shared", "-fPIC", rpath}, "mpicc.openmpi");
        const QString program =
            tools_.build("late.c", {"-g", "-Wl,--enable-new-dtags,-rpath," + QFileInfo(plugin).path()}, "cc");
        for (const auto& [name, interface] : {std::pair(systemLibrary("libmpich.so"), "MPICH's"),
                                              {"libmpich.so", "MPICH's"},
                                              {systemLibrary("libmpi.so.40"), "Open MPI's"},
                                              {"libmpi_abi.so.1", "the standard"},
                                              {kAddressSanitizer ? plugin : "profiler", "Open MPI's"}}) {
            const Finished finished = tools_.onRankscope(2, {program, name});
            QCOMPARE(outcomeOf(finished), "0");
            RS_CONTAINS(finished.out, QString("with %1 binary interface").arg(interface));
        }
    }

    void saysHowToRebuildWhatCannotReachIt() {
        const QString empty = tools_.scratch.write("empty.c", "int main(void) { return 0; }");
        const QString old = tools_.scratch.filePath("libmpi.so.20");
        QVERIFY(QFile::copy(tools_.build(empty, {"-shared", "-Wl,-soname,libmpi.so.20"}, "cc"), old));
        const QString unknown =
            tools_.build(empty, {"-Wl,--no-as-needed,-rpath," + tools_.scratch.path(), old}, "cc");
        const QString strange = "libmpi.so.20, an MPI library whose binary interface Rankscope does not know";
        for (const auto& [command, status, cause] :
             {std::tuple(QStringList{unknown}, 2, strange),
              {{"env", unknown}, 2, strange},
              {{tools_.build(empty, {"-static"}, "cc")}, 2, "is linked statically"},
              {{tools_.build(empty, {}, "cc")}, 1, "never reached MPI_Init"},
              {{ring()}, 2, "not a program"}}) {
            const Finished finished = tools_.onRankscope(2, command);
            QCOMPARE(finished.status, status);
            RS_CONTAINS(finished.err, cause);
            RS_CONTAINS(finished.err, "rankscope-mpicc");
        }
        RS_CONTAINS(doctor(unknown), "lacking interface empty loads " + strange);
    }

    void theDoctorNamesTheInterfaceAndWhatIsNotCovered() {
        QCOMPARE(doctor(tools_.build(ring(), {}, "mpicc.openmpi")),
                 "ok interface Open MPI (libmpi.so.40) ok imports all of its MPI functions are covered");
        RS_CONTAINS(doctor(tools_.build(ring(), {"-mpi-abi"}, programPath("rankscope-mpicc"))),
                    "the standard ABI (libmpi_abi.so.1)");
        RS_CONTAINS(doctor("sh"), "loads no MPI at its start");
        QCOMPARE(cli({"doctor", "no such program"}).status, 2);
        // It would leave a file if it were run.
        const QString library =
            tools_.build(tools_.scratch.write(
                             "ports.f90", "subroutine shut\nuse mpi_f08\ncall MPI_Close_port('p')\nend\n"),
                         {"-shared", "-fPIC"}, "mpif90.mpich");
        const QString main =
            tools_.scratch.write("main.c", "int creat(const char*, int); void shut_(void);\n"
                                           "int main(void) { creat(__FILE__ \".ran\", 0600); shut_(); }");
        RS_CONTAINS(doctor(tools_.build(main, {library}, "cc")),
                    "lacking not covered ports imports MPI_Close_port The program runs");
        QVERIFY(!QFile::exists(main + ".ran"));
        const QString mangled = tools_.build(tools_.scratch.write("mangled.f90", "call MPI_Init(i)\nend\n"),
                                             {"-fsecond-underscore"}, "mpif90.openmpi");
        RS_CONTAINS(doctor(mangled), "lacking not exported mangled imports mpi_init__");
        const QString orphan = tools_.build(main, {library}, "cc");
        QVERIFY(QFile::remove(library));
        RS_CONTAINS(doctor(orphan), "lacking library ports is not found");
    }

    void cmakeFindsTheCompilers() {
        QVERIFY(
            QFile::copy(programPath("../share/rankscope/examples/pi.c"), tools_.scratch.filePath("pi.c")));
        std::ignore = tools_.scratch.write(
            "two.cpp",
            "#include <mpi.h>\nint main() { MPI_Init(nullptr, nullptr); return MPI_Finalize(); }\n");
        std::ignore =
            tools_.scratch.write("three.f90", "use mpi_f08\ncall MPI_Init\ncall MPI_Finalize\nend\n");
        qputenv("XDG_CACHE_HOME", tools_.scratch.path().toUtf8());
        std::ignore = tools_.scratch.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.20)\nproject(Pi C CXX Fortran)\nfind_package(MPI 4 REQUIRED)\n"
            "add_executable(pi pi.c)\ntarget_link_libraries(pi MPI::MPI_C)\nadd_executable(two "
            "two.cpp)\ntarget_link_libraries(two MPI::MPI_CXX)\n"
            "add_executable(three three.f90)\ntarget_link_libraries(three MPI::MPI_Fortran)\n");
        QCOMPARE(outcomeOf(tools_.run({"cmake", "-G", "Ninja", "-B", "out",
                                       "-DMPI_C_COMPILER=" + programPath("rankscope-mpicc"),
                                       "-DMPI_Fortran_COMPILER=" + programPath("rankscope-mpifort"),
                                       "-DMPI_CXX_COMPILER=" + programPath("rankscope-mpicxx")})),
                 "0");
        QCOMPARE(outcomeOf(tools_.run({"ninja", "-C", "out"})), "0");
        RS_CONTAINS(tools_.run({"readelf", "-d", "out/pi"}).out, "[libmpi.so.12]");
        RS_CONTAINS(tools_.onRankscope(5, {"out/pi"}).out, "3.14159265");
        QCOMPARE(outcomeOf(tools_.onRankscope(1, {"out/two"})), "0");
        QCOMPARE(outcomeOf(tools_.onRankscope(1, {"out/three"})), "0");
    }
};

RS_SUITE(interface, InterfaceTest)
#include "interface_test.moc"
