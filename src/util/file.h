#pragma once

#include <string>
#include <string_view>

namespace halfpipe {

/// Whether the path ends in `extension`, which is given in lower case, written in any case.
bool has_extension(std::string_view path, std::string_view extension);

/// All the bytes of a file. Throws an Error that names the file and the cause.
std::string read_file(const std::string& path);

/// All the bytes of standard input. Throws an Error.
std::string read_standard_input();

/// The same text without a byte-order mark, and with every line end as "\n". Throws an Error that
/// names `file` if it is UTF-16, or has a zero byte, which no reader of text then has to expect.
std::string normalize_text(std::string text, const std::string& file);

/// As read_file, normalized.
std::string read_text_file(const std::string& path);

/// Writes the file whole or not at all. Throws an Error that names the file and the cause.
void write_file(const std::string& path, std::string_view bytes);

} // namespace halfpipe
