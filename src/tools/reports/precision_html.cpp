#include "analysis/precision/wording.h"
#include "tools/reports/html.h"
#include "tools/reports/precision_report.h"
#include "util/text.h"

#include <cmath>

namespace halfpipe::tools {

using namespace precision;
using device::Picture;

namespace {

constexpr std::string_view style = R"(
body { max-width: 1080px; margin: auto; padding: 24px; }
h2 { font-size: 16px; margin: 28px 0 8px; }
p { margin: 6px 0; }
.pictures { display: grid; grid-template-columns: repeat(3, 1fr); gap: 16px; margin: 20px 0; }
figure { margin: 0; }
img { width: 100%; image-rendering: pixelated; display: block; border: 1px solid var(--rule); }
figcaption { color: var(--faint); margin-top: 4px; }
article { border: 1px solid var(--rule); border-radius: 6px; padding: 12px 16px; margin: 12px 0; }
.kind { color: var(--bad); font-weight: 600; }
a { color: inherit; }
pre { background: var(--panel); margin: 8px 0; padding: 8px; overflow-x: auto; }
th, td { text-align: left; padding: 2px 24px 2px 0; }
th { color: var(--faint); font-weight: normal; }
.source { counter-reset: line; }
.source span { display: block; counter-increment: line; }
.source span::before { content: counter(line); display: inline-block; width: 5ch; margin-right: 2ch;
                       text-align: right; color: var(--faint); }
.source .found { background: var(--lit); }
.source :target { outline: 2px solid var(--bad); }
)";

/// Black where no step shows, and from red through yellow to white as the error grows.
Picture difference(const Picture& wide, const Picture& narrow)
{
   constexpr int visible_steps = 2;
   Picture heat = {wide.width, wide.height};
   for (size_t at = 0; at < wide.rgba.size(); at += 4) {
      int steps = 0;
      for (size_t i = at; i < at + 4; ++i)
         steps = std::max(steps, std::abs(wide.rgba[i] - narrow.rgba[i]));
      const int level = steps > visible_steps ? 120 + static_cast<int>(40 * std::sqrt(steps)) : 0;
      for (const int from : {0, 255, 510})
         heat.rgba.push_back(std::clamp(level - from, 0, 255));
      heat.rgba.push_back(255);
   }
   return heat;
}

/// Alpha is often no coverage, so it is not shown.
std::string figure(Picture picture, std::string_view caption)
{
   for (size_t alpha = 3; alpha < picture.rgba.size(); alpha += 4)
      picture.rgba[alpha] = 255;
   return fmt::format(
      "<figure><img alt=\"{1}\" src=\"{0}\"><figcaption>{1}</figcaption></figure>\n",
      data_url("image/png", encode_png(picture)), caption);
}

std::string pictures(const Report& report)
{
   const Picture& wide = report.wide_picture;
   const Picture& narrow = report.narrow_picture;
   if (wide.rgba.empty())
      return "<p class=faint>The shaders draw no picture.</p>\n";
   std::string html = "<div class=pictures>" + figure(wide, "32 bits");
   if (narrow.rgba.size() != wide.rgba.size())
      return html + "<p>In 16 bits, the draw does not finish.</p></div>\n";
   return html + figure(narrow, "16 bits") +
          figure(difference(wide, narrow), "Difference, from red to white") + "</div>\n";
}

std::string finding_html(const Finding& finding, size_t source)
{
   const Finding::Example& example = finding.example;
   const auto row = [](std::string_view what, std::string_view wide, std::string_view narrow) {
      return fmt::format("<tr><td>{}<td><code>{}</code><td><code>{}</code>\n", escaped(what),
                         escaped(wide), escaped(narrow));
   };
   std::string html = fmt::format(
      "<article><p><span class=kind>{0}</span> at <a href=\"#s{1}l{2}\">line {2}</a>: {3}</p>\n",
      name_of(finding.kind), source, finding.location.line, escaped(finding.message));
   if (!finding.source_line.empty())
      html += fmt::format("<pre>{}</pre>\n", escaped(finding.source_line));
   return html +
          fmt::format("<table><tr><th>at {}<th>32 bits<th>16 bits\n", escaped(example.invocation)) +
          row(example.operation, format_number(example.wide), format_number(example.narrow)) +
          row(example.output, example.wide_output, example.narrow_output) +
          fmt::format("</table><p>{}</p></article>\n", escaped(PrecisionReport::harm_of(finding)));
}

std::string source_html(const Source& source, size_t index, std::span<const Finding> findings)
{
   std::string html = fmt::format("<h2>{}</h2>\n<pre class=source>", escaped(source.path));
   unsigned number = 0;
   for (const std::string_view line : split_lines(source.text)) {
      const bool found =
         std::ranges::count(findings, Location{source.path, ++number}, &Finding::location);
      html += fmt::format("<span id=s{}l{}{}>{}</span>", index, number, found ? " class=found" : "",
                          escaped(line));
   }
   return html + "</pre>\n";
}

} // namespace

std::string PrecisionReport::as_html() const
{
   const std::string title = "16 bits in " + sources[0].path;
   std::string body = fmt::format("<h1>{}</h1>\n<p>{}</p>\n<p class=faint>In 16 bits, {}.</p>\n{}",
                                  escaped(title), verdict(), model.describe(), pictures(report));
   for (const Finding& finding : report.findings) {
      const auto source = std::ranges::find(sources, finding.location.file, &Source::path);
      body += finding_html(finding, source - sources.begin());
   }
   for (const SafeRange& range : report.safe_ranges)
      body += fmt::format("<p>{}</p>\n", escaped(describe(range)));
   if (report.advice)
      body += fmt::format("<h2>Suggestion</h2>\n<pre>{}</pre>\n", escaped(advice_text()));

   if (!report.inputs.empty()) {
      body += "<h2>Inputs</h2>\n<table>";
      for (const Input& input : report.inputs) {
         body +=
            fmt::format("<tr><td><code>{}</code><td>{}<td class=faint>{}\n", escaped(input.name),
                        escaped(input.value), input.is_default ? "default" : "");
      }
      body += "</table>\n";
   }
   for (size_t i = 0; i < sources.size(); ++i) {
      if (sources[i].text.find('\0') == std::string::npos)
         body += source_html(sources[i], i, report.findings);
   }
   return html_page(title, style, body);
}

} // namespace halfpipe::tools
