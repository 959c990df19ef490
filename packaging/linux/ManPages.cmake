# Installs a man page for `program`, and one for each of its commands, made of their --help.
cmake_policy(VERSION 3.25)

function(install_page)
    execute_process(COMMAND "${program}" ${ARGV} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
    cmake_path(GET program FILENAME name)
    string(JOIN "-" name ${name} ${ARGV})
    string(TOUPPER "${name}" title)
    string(REPLACE "\\" "\\e" text "${help}")
    string(REPLACE "-" "\\-" text "${text}")
    string(REPLACE "\nUsage: " "\n.SH SYNOPSIS\n" text "${text}")
    string(REPLACE "\nPositionals:" "\n.SH ARGUMENTS" text "${text}")
    string(REPLACE "\nOptions:" "\n.SH OPTIONS" text "${text}")
    string(REPLACE "\nSubcommands:" "\n.SH COMMANDS" text "${text}")
    # A long flag has its meaning on the next line.
    string(REGEX REPLACE " *\n   +" "  " text "${text}")
    string(REGEX REPLACE "\n  (([^ \n]+ )+) +" "\n.TP\n\\\\fB\\1\\\\fR\n" text "${text}")
    string(REGEX REPLACE "\n\n+([^.\n])" "\n.PP\n\\1" text "${text}")
    string(REGEX REPLACE "\n\n+" "\n" text "${text}")
    file(WRITE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/share/man/man1/${name}.1"
        ".TH ${title} 1 \"\" \"Rankscope ${version}\"\n.ad l\n.nh\n.SH NAME\n${name} \\- ${text}"
        ".SH EXIT STATUS\n0 if all went as expected, 1 if not, 2 for bad input, and 3 if the machine lacks something.\n"
        ".SH SEE ALSO\nThe manual is in share/doc/rankscope, and under Help in the window.\n")
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_PREFIX}/share/man/man1/${name}.1")
    return(PROPAGATE help CMAKE_INSTALL_MANIFEST_FILES)
endfunction()

install_page()
string(REGEX MATCHALL "\n  [a-z]+ " commands "${help}")
foreach(command IN LISTS commands)
    string(STRIP "${command}" command)
    install_page(${command})
endforeach()
