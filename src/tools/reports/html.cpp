#include "tools/reports/html.h"

#include "util/format.h"

namespace halfpipe::tools {
namespace {

constexpr std::string_view common_style = R"(
:root { color-scheme: light dark; --paper: #fff; --ink: #1c2128; --faint: #59636e; --rule: #d1d9e0;
        --panel: #f6f8fa; --lit: #fff1b8; --bad: #c4232d; --good: #1a7f37; }
@media (prefers-color-scheme: dark) {
  :root { --paper: #14181d; --ink: #e3e8ee; --faint: #98a2ad; --rule: #363e48; --panel: #1d232a;
          --lit: #574a12; --bad: #ff8078; --good: #57c76b; }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--paper); color: var(--ink); font: 15px/1.45 system-ui, sans-serif; }
h1 { font-size: 20px; margin: 0; overflow-wrap: anywhere; }
pre, code { font: 13px/1.5 ui-monospace, "DejaVu Sans Mono", monospace; }
table { border-collapse: collapse; }
.faint { color: var(--faint); }
)";

} // namespace

std::string escaped(std::string_view text)
{
   std::string safe;
   for (const char c : text) {
      switch (c) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      default: safe += c;
      }
   }
   return safe;
}

std::string data_url(std::string_view media_type, std::string_view bytes)
{
   constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
   std::string url = fmt::format("data:{};base64,", media_type);
   for (size_t at = 0; at < bytes.size(); at += 3) {
      const std::string_view group = bytes.substr(at, 3);
      unsigned bits = 0;
      for (size_t i = 0; i < 3; ++i)
         bits = bits << 8 | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0);
      for (size_t i = 0; i < 4; ++i)
         url += i <= group.size() ? digits[bits >> (18 - 6 * i) & 63] : '=';
   }
   return url;
}

std::string html_page(std::string_view title, std::string_view style, std::string_view body)
{
   return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{}</title>
<style>{}{}</style>
<body>
{}</body>
</html>
)",
                      escaped(title), common_style, style, body);
}

} // namespace halfpipe::tools
