// Results and diagnostics. Every write is checked, so that a full disk or a closed pipe is an
// error and not a silently short result.

#pragma once

#include "halfpipe/compiler.h"

#include <exception>
#include <string_view>

namespace halfpipe::tools {

/// To standard output. Throws an Error.
void print(std::string_view text);

/// The line "file:line: error: message".
std::string to_text(const Diagnostic& diagnostic, std::string_view severity = "error");
/// To standard error.
void print_diagnostic(const Diagnostic& diagnostic);
void print_warning(const Diagnostic& diagnostic);

/// Keeps the file and the line of an Error. `file` stands in where it has none.
Diagnostic to_diagnostic(const std::exception& error, const std::string& file = {});

/// A path as diagnostics show it, where "-" is standard input.
std::string input_name(const std::string& path);

/// As read_file and read_text_file, where "-" is standard input.
std::string read_input(const std::string& path);
std::string read_text_input(const std::string& path);

/// For formats in which a tab is as good as a space.
std::string tabs_as_spaces(std::string text);

} // namespace halfpipe::tools
