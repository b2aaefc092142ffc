#pragma once

#include <string>
#include <string_view>

namespace halfpipe {

/// All the bytes of a file. Throws an Error that names the file and the cause.
std::string read_file(const std::string& path);

/// As read_file, without a byte-order mark and with "\r\n" as "\n".
std::string read_text_file(const std::string& path);

/// Writes the file whole or not at all. Throws an Error that names the file and the cause.
void write_file(const std::string& path, std::string_view bytes);

} // namespace halfpipe
