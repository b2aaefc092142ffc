#include "analysis/precision/advice.h"

#include "analysis/precision/declarations.h"
#include "execution/interpreter/engine.h"

namespace halfpipe::precision {
namespace {

using Groups = std::vector<DeclarationGroup>;

/// Each group cut down to the declarations that are highp, or to those that are not.
Groups groups_where(const Subject& subject, bool is_highp)
{
   Groups groups = find_declarations(subject.sources);
   for (DeclarationGroup& group : groups)
      std::erase_if(group, [&](const Declaration& one) { return one.is_highp != is_highp; });
   std::erase_if(groups, std::mem_fn(&DeclarationGroup::empty));
   return groups;
}

Subject edited(Subject subject, const Groups& groups, std::string_view precision)
{
   std::vector<Declaration> all;
   for (const DeclarationGroup& group : groups)
      all.insert(all.end(), group.begin(), group.end());
   subject.sources = with_precision(subject.sources, std::move(all), precision);
   return subject;
}

std::vector<Edit> edits_of(const Groups& groups, const Subject& result)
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
std::optional<Cost> cost_of(const Subject& subject)
{
   std::optional<Cost> cost = Cost{.waves = UINT32_MAX};
   for_each_pipeline(subject, [&](const Pipeline& pipeline) {
      const halfpipe::Result<CompiledPipeline> compiled = compile(pipeline, subject.options);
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

bool passes_when_compiled(const Subject& subject, bool narrow)
{
   Options options = subject.options;
   options.mediump_16bit_alu = options.stress.narrow_everything = narrow;
   return !failed_check(subject, [&](const Pipeline& pipeline) {
      pipeline::Unit unit = pipeline::read(pipeline, options);
      pipeline::run_passes(unit);
      return interp::make_engine(std::move(unit));
   });
}

class Adviser {
public:
   explicit Adviser(Session& session)
      : session_(session), original_(session.subject),
        has_checks_(original_.is_script() && passes_when_compiled(original_, false))
   {
   }

   Advice run()
   {
      Advice advice = {.cost_before = cost_of(original_)};
      if (has_checks_)
         advice.checks_passed_before = passes_checks(original_);
      Groups promoted;
      if (!session_.is_clean()) {
         promoted = groups_where(original_, false);
         // If the checks fail whatever is done, the picture alone decides.
         has_checks_ = has_checks_ && passes_checks(edited(original_, promoted, "highp"));
         advice.is_mended = sites_if_sound(edited(original_, promoted, "highp")).has_value();
         if (!advice.is_mended)
            return advice;
         drop_needless(promoted, 0, promoted.size());
      } else {
         has_checks_ = advice.checks_passed_before.value_or(false);
      }

      const Subject mended = edited(original_, promoted, "highp");
      if (!promoted.empty()) {
         // Trials reuse the first run's triangles, so the result is played once from the start.
         advice.is_mended = Session(mended, session_.model).is_clean();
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
   /// Both under the model and as the compiler narrows, which expands divisions and the like.
   bool passes_checks(const Subject& subject) const
   {
      return !failed_check(subject, session_.narrow_engines()) &&
             passes_when_compiled(subject, true);
   }

   /// How many sites the subject has, if it compiles and shows no error in 16 bits.
   std::optional<size_t> sites_if_sound(const Subject& subject)
   try {
      std::vector<Specimen> specimens;
      for_each_pipeline(subject, [&](const Pipeline& pipeline) {
         specimens.emplace_back(pipeline, subject.options);
      });
      size_t sites = 0;
      for (size_t i = 0; i < specimens.size(); ++i) {
         const Examination& exam = session_.examinations.at(i);
         Replayer replayer(specimens[i], session_.recordings[i], session_.model);
         replayer.budget = exam.replayer.budget *
                           (specimens[i].sites.size() / (exam.specimen.sites.size() + 1) + 1);
         if (!exam.damage(replayer).wrong.empty())
            return std::nullopt;
         sites += specimens[i].count_narrowing();
      }
      return !has_checks_ || passes_checks(subject) ? std::optional(sites) : std::nullopt;
   } catch (const Error&) {
      return std::nullopt;
   }

   /// Removes what it can of the groups from `begin` to `end`, the later ones first.
   void drop_needless(Groups& groups, size_t begin, size_t end)
   {
      Groups rest = groups;
      rest.erase(rest.begin() + begin, rest.begin() + end);
      if (!rest.empty() && sites_if_sound(edited(original_, rest, "highp"))) {
         groups = std::move(rest);
      } else if (end - begin > 1) {
         drop_needless(groups, (begin + end) / 2, end);
         drop_needless(groups, begin, (begin + end) / 2);
      }
   }

   /// A demotion must narrow something, which in desktop GLSL or in dead code it does not.
   void find_demotions(const Subject& mended, Advice& advice)
   {
      Groups demoted;
      std::optional<size_t> sites = sites_if_sound(mended);
      for (DeclarationGroup& group : groups_where(mended, true)) {
         const auto was_promoted = [&](const Edit& edit) {
            return edit.location.line == group[0].line && edit.names == group[0].names;
         };
         if (!sites || std::ranges::any_of(advice.promotions, was_promoted))
            continue;
         demoted.push_back(std::move(group));
         if (const auto now = sites_if_sound(edited(mended, demoted, "mediump")); now > sites)
            sites = now;
         else
            demoted.pop_back();
      }
      if (demoted.empty())
         return;
      const Subject result = edited(mended, demoted, "mediump");
      advice.demotions = edits_of(demoted, result);
      advice.cost_demoted = cost_of(result);
   }

   Session& session_;
   const Subject& original_;
   bool has_checks_;
};

} // namespace

Advice advise(Session& session)
{
   return Adviser(session).run();
}

} // namespace halfpipe::precision
