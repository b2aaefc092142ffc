"""Prints the man page, which is the command's own --help: man_page.py HALFPIPE."""

import re
import subprocess
import sys

# A name, and then its help. That starts in column 30, on the next line if the name reaches so far.
# Newer versions of CLI11 indent the name further, and wrap the help.
ENTRY = re.compile(r"^ {2,10}(?=\S)(.+?)(?:\n {30}|(?<=^.{29}) (?=[a-z]|[A-Z][^A-Z]))"
                   r"(.*(?:\n {30}.*)*)", re.MULTILINE)

DESCRIPTION = """\
.SH DESCRIPTION
Compiles GLSL, SPIR\\-V and OpenCL C for Adreno GPUs.
Results go to standard output, and diagnostics to standard error.
A path of \\- is standard input, and one that starts with a dash goes after \\-\\-.
An output file is written whole or not at all."""

EXIT_STATUS = """\
.SH EXIT STATUS
.IP 0
Success.
.IP 1
An input failed, a check found something, or the output could not be written.
.IP 2
The call was wrong."""


def ask(*arguments: str) -> str:
    return subprocess.check_output([sys.argv[1], *arguments], text=True).strip()


def roff(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")


def entries(help_text: str) -> list[tuple[str, str]]:
    """The name and the help of each argument, flag or command."""
    return [(" ".join(name.split()).replace(", ", ","), " ".join(text.split()))
            for name, text in ENTRY.findall(help_text)]


def heading(name: str) -> str:
    """The usage line shows that an argument is required, but not that a flag is."""
    return name if name.startswith("-") else name.replace(" REQUIRED", "")


def flag_list(help_text: str) -> str:
    return "\n".join(f".TP\n.B {roff(heading(name))}\n{roff(text)}."
                     for name, text in entries(help_text))


def command_section(name: str) -> str:
    summary, usage, flags = re.split(r"\n+", ask(name, "--help"), maxsplit=2)
    return f".SS {roff(usage.removeprefix('Usage: '))}\n{roff(summary)}.\n{flag_list(flags)}"


def main() -> None:
    flags, commands = re.split("(?i)subcommands:", ask("--help"))
    print(f'.TH HALFPIPE 1 "" "{ask("--version")}"',
          ".SH NAME\nhalfpipe \\- a shader compiler for mobile GPUs",
          ".SH SYNOPSIS\n.B halfpipe\n.I command\n.RI [ arguments ]",
          DESCRIPTION,
          ".SH OPTIONS", flag_list(flags),
          ".SH COMMANDS", *(command_section(name) for name, _ in entries(commands)),
          EXIT_STATUS, sep="\n")


if __name__ == "__main__":
    main()
