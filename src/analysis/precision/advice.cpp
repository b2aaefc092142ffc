#include "analysis/precision/advice.h"

#include "analysis/precision/declarations.h"
#include "execution/interpreter/engine.h"

#include <cassert>

namespace halfpipe::precision {
namespace {

using Groups = std::vector<DeclarationGroup>;

/// Each group cut down to the declarations that are highp, or to those that are not.
Groups groups_where(const Workload& workload, bool is_highp)
{
   Groups groups = find_declarations(workload.sources);
   for (DeclarationGroup& group : groups)
      std::erase_if(group, [&](const Declaration& one) { return one.is_highp != is_highp; });
   std::erase_if(groups, std::mem_fn(&DeclarationGroup::empty));
   return groups;
}

Workload edited(Workload workload, const Groups& groups, std::string_view precision)
{
   std::vector<Declaration> all;
   for (const DeclarationGroup& group : groups)
      all.insert(all.end(), group.begin(), group.end());
   workload.sources = with_precision(workload.sources, std::move(all), precision);
   return workload;
}

std::vector<Edit> edits_of(const Groups& groups, const Workload& result)
{
   std::vector<Edit> edits;
   for (const DeclarationGroup& group : groups) {
      for (const Declaration& one : group) {
         const std::string& file = result.sources[one.source].path;
         edits.push_back({{file, one.line}, one.names, line_of(result.sources, file, one.line)});
      }
   }
   std::ranges::stable_sort(edits, {}, [](const Edit& edit) {
      return std::pair(edit.location.file, edit.location.line);
   });
   return edits;
}

/// None if the backend refuses the shader.
std::optional<Cost> cost_of(const Workload& workload)
{
   std::optional<Cost> cost = Cost{.waves = UINT32_MAX};
   for_each_pipeline(workload, [&](const Pipeline& pipeline) {
      const halfpipe::Result<CompiledPipeline> compiled = compile(pipeline, workload.options);
      if (!compiled.value)
         cost.reset();
      for (size_t i = 0; cost && i < compiled.value->programs.size(); ++i) {
         const Program& program = compiled.value->programs[i];
         if (!program.binning) {
            cost->instructions += program.statistics.instructions;
            cost->registers = std::max(cost->registers, program.footprint);
            cost->waves = std::min(cost->waves, program.statistics.waves);
         }
      }
   });
   return cost;
}

bool passes_when_compiled(const Workload& workload, bool narrow)
{
   Options options = workload.options;
   options.mediump_16bit_alu = options.stress.narrow_everything = narrow;
   return !failed_check(workload, [&](const Pipeline& pipeline) {
      pipeline::Unit unit = pipeline::read(pipeline, options);
      pipeline::run_passes(unit);
      return interp::make_engine(std::move(unit));
   });
}

class Adviser {
public:
   explicit Adviser(RecordedWorkload& recorded)
      : recorded_(recorded), original_(recorded.workload),
        has_checks_(original_.is_script() && passes_when_compiled(original_, false))
   {
   }

   Advice run()
   {
      Advice advice = {.cost_before = cost_of(original_)};
      if (has_checks_)
         advice.checks_passed_before = passes_checks(original_);
      Groups promoted;
      if (!recorded_.is_clean()) {
         promoted = groups_where(original_, false);
         // If the checks fail even with everything highp, only visible errors decide.
         has_checks_ = has_checks_ && passes_checks(edited(original_, promoted, "highp"));
         advice.is_mended = sites_if_clean(edited(original_, promoted, "highp")).has_value();
         if (!advice.is_mended)
            return advice;
         minimize(promoted, 0, promoted.size());
      } else {
         has_checks_ = advice.checks_passed_before.value_or(false);
      }

      const Workload mended = edited(original_, promoted, "highp");
      if (!promoted.empty()) {
         // The tries replayed the original's recording. Confirm the result with a run from scratch.
         advice.is_mended = RecordedWorkload(mended, recorded_.model).is_clean();
         advice.promotions = edits_of(promoted, mended);
         advice.cost_after = cost_of(mended);
         if (advice.checks_passed_before)
            advice.checks_pass_after = passes_checks(mended);
      }
      advice.mended_sources = mended.sources;
      find_demotions(mended, advice);
      return advice;
   }

private:
   /// They must pass both under the model and as the compiler really narrows. The two can differ,
   /// since the compiler expands divisions and the like into several operations.
   bool passes_checks(const Workload& workload) const
   {
      return !failed_check(workload, recorded_.narrow_engines()) &&
             passes_when_compiled(workload, true);
   }

   /// If the edited workload compiles and is clean, how many of its sites are narrow.
   std::optional<size_t> sites_if_clean(const Workload& workload)
   try {
      std::vector<InstrumentedPipeline> pipelines;
      for_each_pipeline(workload, [&](const Pipeline& pipeline) {
         pipelines.emplace_back(pipeline, workload.options);
      });
      size_t sites = 0;
      for (size_t i = 0; i < pipelines.size(); ++i) {
         const Comparison& comparison = recorded_.comparisons.at(i);
         Replayer replayer(pipelines[i], recorded_.recordings[i], recorded_.model);
         // An edit can add sites, and the limit must grow with their number.
         replayer.execution_limit =
            comparison.replayer.execution_limit *
            (pipelines[i].sites.size() / (comparison.instrumented.sites.size() + 1) + 1);
         if (!comparison.visible_errors(replayer).wrong.empty())
            return std::nullopt;
         sites += pipelines[i].count_narrowing();
      }
      return !has_checks_ || passes_checks(workload) ? std::optional(sites) : std::nullopt;
   } catch (const Error&) {
      return std::nullopt;
   }

   /// Removes as many as it can of the groups from `begin` to `end`. It tries the later half first,
   /// so the indices of the earlier half stay valid.
   void minimize(Groups& groups, size_t begin, size_t end)
   {
      assert(begin <= end && end <= groups.size());
      Groups rest = groups;
      rest.erase(rest.begin() + begin, rest.begin() + end);
      if (!rest.empty() && sites_if_clean(edited(original_, rest, "highp"))) {
         groups = std::move(rest);
      } else if (end - begin > 1) {
         minimize(groups, (begin + end) / 2, end);
         minimize(groups, begin, (begin + end) / 2);
      }
   }

   /// A demotion is kept only if it adds narrow sites. In desktop GLSL, or in a function that is
   /// never called, it has no effect.
   void find_demotions(const Workload& mended, Advice& advice)
   {
      Groups demoted;
      std::optional<size_t> sites = sites_if_clean(mended);
      for (DeclarationGroup& group : groups_where(mended, true)) {
         const auto was_promoted = [&](const Edit& edit) {
            return edit.location.line == group[0].line && edit.names == group[0].names;
         };
         if (!sites || std::ranges::any_of(advice.promotions, was_promoted))
            continue;
         demoted.push_back(std::move(group));
         if (const auto now = sites_if_clean(edited(mended, demoted, "mediump")); now > sites)
            sites = now;
         else
            demoted.pop_back();
      }
      if (demoted.empty())
         return;
      const Workload result = edited(mended, demoted, "mediump");
      advice.demotions = edits_of(demoted, result);
      advice.cost_demoted = cost_of(result);
   }

   RecordedWorkload& recorded_;
   const Workload& original_;
   bool has_checks_;
};

} // namespace

Advice advise(RecordedWorkload& recorded)
{
   return Adviser(recorded).run();
}

} // namespace halfpipe::precision
