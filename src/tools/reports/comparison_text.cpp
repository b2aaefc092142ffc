// What `report` prints, in the words that Mesa's commit messages use.

#include "tools/reports/comparison.h"
#include "util/format.h"

#include <algorithm>
#include <numeric>

namespace halfpipe::tools {
namespace {

/// The totals that --fail-if-worse watches. The others may rise when code gets better.
constexpr std::string_view guarded_figures[] = {"inst", "cycles", "stp", "ldp", "waves"};

bool is_guarded(std::string_view figure)
{
   return std::ranges::count(guarded_figures, figure);
}

std::string_view title(std::string_view figure)
{
   return figure == "inst" ? "instructions" : figure;
}

double percent(Change change)
{
   return 100.0 * (change.after - change.before) / std::max<int64_t>(change.before, 1);
}

std::string to_text(Change change)
{
   const std::string text = fmt::format("{} -> {}", change.before, change.after);
   return change.before ? fmt::format("{} ({:.2f}%)", text, percent(change)) : text;
}

std::string list_shaders(const FigureComparison& figure, std::string_view verdict,
                         std::vector<ShaderChange> shaders)
{
   std::ranges::stable_sort(shaders, {}, [](const auto& s) { return std::abs(percent(s.change)); });
   std::string text;
   for (const auto& [shader, change] : shaders) {
      text += fmt::format("{} {:<7} {} {}: {}\n", title(figure.name), verdict, shader.name,
                          shader.stage, to_text(change));
   }
   return text.empty() ? text : text + '\n';
}

std::string list_shaders(std::string_view verdict, const std::vector<ShaderName>& shaders)
{
   std::string text;
   for (const ShaderName& shader : shaders)
      text += fmt::format("{:<7} {} {}\n", verdict, shader.name, shader.stage);
   return text.empty() ? text : text + '\n';
}

std::string spread(std::vector<double> sizes, int decimals, std::string_view unit)
{
   std::ranges::sort(sizes);
   const double mean = std::accumulate(sizes.begin(), sizes.end(), 0.0) / sizes.size();
   const double median = (sizes[sizes.size() / 2] + sizes[(sizes.size() - 1) / 2]) / 2;
   return fmt::format("min: {0:.{4}f}{5} max: {1:.{4}f}{5} x̄: {2:.2f}{5} x̃: {3:.{4}f}{5}",
                      sizes.front(), sizes.back(), mean, median, decimals, unit);
}

std::string spreads(std::string_view verdict, const std::vector<ShaderChange>& shaders)
{
   if (shaders.empty())
      return {};
   std::vector<double> absolute;
   std::vector<double> relative;
   for (const ShaderChange& shader : shaders) {
      absolute.push_back(std::abs(shader.change.after - shader.change.before));
      relative.push_back(std::abs(percent(shader.change)));
   }
   return fmt::format("{0} stats (abs) {1}\n{0} stats (rel) {2}\n", verdict,
                      spread(absolute, 0, ""), spread(relative, 2, "%"));
}

std::string summary(const FigureComparison& figure)
{
   return fmt::format("total {0} in shared programs: {1}\n{0} in affected programs: {2}\n"
                      "helped: {3}\nHURT: {4}\n{5}{6}\n",
                      title(figure.name), to_text(figure.total), to_text(figure.affected),
                      figure.helped.size(), figure.hurt.size(), spreads("helped", figure.helped),
                      spreads("HURT", figure.hurt));
}

std::string details(const Comparison& comparison)
{
   std::string text;
   for (const FigureComparison& figure : comparison.figures) {
      text += list_shaders(figure, "helped:", figure.helped);
      text += list_shaders(figure, "HURT:", figure.hurt);
   }
   return text + list_shaders("LOST:", comparison.lost) +
          list_shaders("GAINED:", comparison.gained);
}

} // namespace

std::string to_text(const Comparison& comparison, ComparisonStyle style)
{
   std::string text = style.summary_only ? "" : details(comparison);
   for (const FigureComparison& figure : comparison.figures) {
      if (!style.changes_only || !figure.helped.empty() || !figure.hurt.empty())
         text += summary(figure);
   }
   if (comparison.other_loops) {
      text += fmt::format("programs left out because their loops changed: {}\n\n",
                          comparison.other_loops);
   }
   return text +
          fmt::format("LOST:   {}\nGAINED: {}\n", comparison.lost.size(), comparison.gained.size());
}

std::vector<std::string> regressions(const Comparison& comparison)
{
   std::vector<std::string> found;
   for (const FigureComparison& figure : comparison.figures) {
      if (is_guarded(figure.name) && is_worse(figure.name, figure.total))
         found.push_back(
            fmt::format("{} got worse: {}", title(figure.name), to_text(figure.total)));
   }
   for (const auto& [figure, changed] : comparison.outside_totals) {
      if (is_guarded(figure) && is_worse(figure, changed.change))
         found.push_back(fmt::format("{} got worse in {} {}, whose loops changed: {}",
                                     title(figure), changed.shader.name, changed.shader.stage,
                                     to_text(changed.change)));
   }
   for (const std::string& figure : comparison.lost_figures) {
      if (is_guarded(figure))
         found.push_back(fmt::format("a line lacks the figure '{}'", figure));
   }
   if (!comparison.lost.empty())
      found.push_back(fmt::format("shaders were lost: {}", comparison.lost.size()));
   return found;
}

} // namespace halfpipe::tools
