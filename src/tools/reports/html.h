// What the self-contained pages share.

#pragma once

#include <string>
#include <string_view>

namespace halfpipe::tools {

/// Safe as text and as the value of an attribute.
std::string escaped(std::string_view text);

std::string data_url(std::string_view media_type, std::string_view bytes);

/// A whole document that can load nothing from elsewhere. `style` adds to the common one.
std::string html_page(std::string_view title, std::string_view style, std::string_view body);

} // namespace halfpipe::tools
