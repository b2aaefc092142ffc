#include "analysis/precision/precision.h"

#include "analysis/precision/blame.h"
#include "analysis/precision/declarations.h"
#include "analysis/precision/uniforms.h"
#include "analysis/precision/wording.h"
#include "compiler/nir/stages.h"

#include <numeric>
#include <set>

namespace halfpipe::precision {
namespace {

/// The names of the uniforms, inputs and textures that a setting may refer to.
class SettableNames {
public:
   explicit SettableNames(const Workload& workload)
   {
      for_each_pipeline(workload, [&](const Pipeline& pipeline) {
         add(units_.emplace_back(read_verbatim(pipeline, workload.options)), workload.is_script());
      });
   }

   bool is_uniform(const std::string& name) const
   {
      return std::ranges::any_of(uniforms_, [&](const Uniform& uniform) {
         return uniform.has_name(name) && !uniform.is_in_storage();
      });
   }

   void check_value(const std::string& name) const
   {
      const auto has_name = [&](const Uniform& uniform) { return uniform.has_name(name); };
      if (!values_.contains(name) && std::ranges::none_of(uniforms_, has_name))
         refuse(name, "uniform or input", values_);
   }

   void check_texture(const std::string& name) const
   {
      if (!textures_.contains(name))
         refuse(name, "texture", textures_);
   }

private:
   void add(const pipeline::Unit& unit, bool is_script)
   {
      for (const Uniform& uniform : list_uniforms(unit)) {
         if (!is_script || !uniform.is_in_storage())
            values_.insert(uniforms_.emplace_back(uniform).name);
      }
      for (const nir::Shader& shader : unit.shaders) {
         const bool has_settable_inputs = !is_script && !nir::producer_of(shader, unit.shaders);
         for (const nir::Variable& variable : shader.variables) {
            if (variable.mode == nir::Mode::Image)
               textures_.insert(variable.name);
            if (variable.mode == nir::Mode::Input && has_settable_inputs)
               values_.insert(variable.name);
         }
      }
   }

   [[noreturn]] static void refuse(const std::string& name, const char* what,
                                   const std::set<std::string>& known)
   {
      std::string list;
      for (const std::string& other : known)
         list += (list.empty() ? "" : ", ") + other;
      throw BadSetting(fmt::format("'{}' is no {} that can be set; the shaders use {}", name, what,
                                   list.empty() ? "none" : list));
   }

   std::deque<pipeline::Unit> units_;
   std::vector<Uniform> uniforms_;
   std::set<std::string> values_;
   std::set<std::string> textures_;
};

/// Finds the safe range of each uniform that was given a range, and then sets it to its worst
/// value. While one uniform is swept, the others stay at the middle of their ranges. Otherwise an
/// error that one of them causes would hide the safe range of another.
std::vector<SafeRange> sweep_ranges(Workload& workload, const Model& model)
{
   Settings& settings = workload.settings;
   if (settings.values.empty() && settings.ranges.empty() && settings.textures.empty())
      return {};
   const SettableNames names(workload);
   for (const Settings::Value& value : settings.values)
      names.check_value(value.name);
   for (const Settings::Texture& texture : settings.textures)
      names.check_texture(texture.name);

   std::vector<SafeRange> results;
   for (const Settings::Range& range : settings.ranges) {
      names.check_value(range.name);
      if (names.is_uniform(range.name)) {
         results.push_back({range});
         settings.values.push_back({range.name, {std::midpoint(range.low, range.high)}});
      }
   }
   for (SafeRange& result : results) {
      RecordedWorkload recorded(workload, model);
      result = find_safe_range(recorded, result.asked);
   }
   for (const SafeRange& result : results)
      settings.values.push_back({result.asked.name, {result.worst}});
   return results;
}

/// One line is reported once for each kind, though many calls or pipelines may run it.
void add_finding(std::vector<Finding>& findings, Finding finding)
{
   const auto same = std::ranges::find_if(findings, [&](const Finding& other) {
      return other.location == finding.location && other.kind == finding.kind &&
             other.location.line;
   });
   if (same == findings.end())
      findings.push_back(std::move(finding));
   else if (finding.severity > same->severity)
      *same = std::move(finding);
}

/// A finding moves ahead only of those that are clearly less severe. Otherwise the order of
/// discovery stays, since that tends to be the order in which things go wrong.
void order_by_severity(std::vector<Finding>& findings)
{
   constexpr double clearly = 1.25;
   for (auto next = findings.begin(); next != findings.end(); ++next) {
      const auto lesser = std::find_if(findings.begin(), next, [&](const Finding& earlier) {
         return next->severity > clearly * earlier.severity;
      });
      std::rotate(lesser, next, next + 1);
   }
}

} // namespace

Report examine(Workload workload, const Request& request)
{
   Report report = {.safe_ranges = sweep_ranges(workload, request.model)};
   RecordedWorkload recorded(workload, request.model);
   report.inputs = recorded.wide.inputs;

   for (Comparison& comparison : recorded.comparisons) {
      const Comparison::VisibleErrors visible_errors = comparison.visible_errors();
      report.narrowed_sites += comparison.instrumented.count_narrowing();
      report.invocations += comparison.all.wide.entries.size();
      report.pixels_on_edges += visible_errors.on_edges;
      for (Finding& finding : find_causes(comparison, visible_errors.wrong)) {
         finding.source_line =
            line_of(workload.sources, finding.location.file, finding.location.line);
         add_finding(report.findings, std::move(finding));
      }
   }
   order_by_severity(report.findings);

   if (request.pictures) {
      report.wide_picture = recorded.wide.picture;
      report.narrow_picture = recorded.narrow_picture();
   }
   if (request.advice)
      report.advice = advise(recorded);
   return report;
}

} // namespace halfpipe::precision
