#include "analysis/precision/precision.h"

#include "analysis/precision/blame.h"
#include "analysis/precision/declarations.h"
#include "analysis/precision/uniforms.h"
#include "analysis/precision/wording.h"

#include <numeric>
#include <set>

namespace halfpipe::precision {
namespace {

/// What a setting may name.
class Names {
public:
   explicit Names(const Subject& subject)
   {
      for_each_pipeline(subject, [&](const Pipeline& pipeline) {
         add(units_.emplace_back(read_verbatim(pipeline, subject.options)), subject.is_script());
      });
   }

   bool is_uniform(const std::string& name) const
   {
      return std::ranges::any_of(uniforms_, [&](const Uniform& uniform) {
         return uniform.is_called(name) && !uniform.is_in_storage();
      });
   }

   void check_value(const std::string& name) const
   {
      const auto is_called = [&](const Uniform& uniform) { return uniform.is_called(name); };
      if (!values_.contains(name) && std::ranges::none_of(uniforms_, is_called))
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
         for (const nir::Variable& variable : shader.variables) {
            if (variable.mode == nir::Mode::Image)
               textures_.insert(variable.name);
            if (variable.mode == nir::Mode::Input && !is_script && &shader == unit.shaders.data())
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

/// Gives each uniform that has a range its worst value. While one is tried, the others are at their
/// middles, so that a fault of one does not hide the safe range of another.
std::vector<SafeRange> settle_ranges(Subject& subject, const Model& model)
{
   Settings& settings = subject.settings;
   if (settings.values.empty() && settings.ranges.empty() && settings.textures.empty())
      return {};
   const Names names(subject);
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
      Session session(subject, model);
      result = find_safe_range(session, result.asked);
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
   else if (finding.gravity > same->gravity)
      *same = std::move(finding);
}

/// Of two that are about as grave, the one that was found first goes wrong first, and stays ahead.
void order_by_gravity(std::vector<Finding>& findings)
{
   constexpr double clearly = 1.25;
   for (auto next = findings.begin(); next != findings.end(); ++next) {
      const auto lesser = std::find_if(findings.begin(), next, [&](const Finding& earlier) {
         return next->gravity > clearly * earlier.gravity;
      });
      std::rotate(lesser, next, next + 1);
   }
}

} // namespace

Report examine(Subject subject, const Request& request)
{
   Report report = {.safe_ranges = settle_ranges(subject, request.model)};
   Session session(subject, request.model);
   report.inputs = session.wide.inputs;

   for (Examination& exam : session.examinations) {
      const Examination::Damage damage = exam.damage();
      report.narrowed_sites += exam.specimen.count_narrowing();
      report.invocations += exam.whole.wide.entries.size();
      report.pixels_on_edges += damage.on_edges;
      for (Finding& finding : find_causes(exam, damage.wrong)) {
         finding.source_line =
            line_of(subject.sources, finding.location.file, finding.location.line);
         add_finding(report.findings, std::move(finding));
      }
   }
   order_by_gravity(report.findings);

   if (request.pictures) {
      report.wide_picture = session.wide.picture;
      report.narrow_picture = session.narrow_picture();
   }
   if (request.advice)
      report.advice = advise(session);
   return report;
}

} // namespace halfpipe::precision
