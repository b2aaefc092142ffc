"""Prints the man page, which is the command's own --help: man_page.py HALFPIPE."""

import re
import subprocess
import sys

# Help text starts in this column, or in it on the next line if the name reaches that far.
HELP_COLUMN = 30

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
    found = []
    for first, second in re.findall(r"^  (\S.*)(?:\n {4,}(\S.*))?", help_text, re.MULTILINE):
        split = len(first) if second else HELP_COLUMN - 2
        found.append((first[:split].strip(), second or first[split:]))
    return found


def flag_list(help_text: str) -> str:
    return "\n".join(f".TP\n.B {roff(name.replace(' REQUIRED', ''))}\n{roff(text)}."
                     for name, text in entries(help_text))


def command_section(name: str) -> str:
    summary, usage, flags = ask(name, "--help").split("\n", 2)
    return f".SS {roff(usage.removeprefix('Usage: '))}\n{roff(summary)}.\n{flag_list(flags)}"


def main() -> None:
    flags, commands = ask("--help").split("Subcommands:")
    print(f'.TH HALFPIPE 1 "" "{ask("--version")}"',
          ".SH NAME\nhalfpipe \\- a shader compiler for mobile GPUs",
          ".SH SYNOPSIS\n.B halfpipe\n.I command\n.RI [ arguments ]",
          DESCRIPTION,
          ".SH OPTIONS", flag_list(flags),
          ".SH COMMANDS", *(command_section(name) for name, _ in entries(commands)),
          EXIT_STATUS, sep="\n")


if __name__ == "__main__":
    main()
