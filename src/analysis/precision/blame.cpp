#include "analysis/precision/blame.h"

#include "analysis/precision/wording.h"

#include <cmath>
#include <numeric>

namespace halfpipe::precision {
namespace {

using Kind = Finding::Kind;

constexpr unsigned max_rounds = 8;
constexpr size_t max_probes = 16;
/// The earlier of two stretches of sites is blamed if it makes this share of their error.
constexpr double earlier_share = 0.25;
/// A value that does not fit is a surer fault than a lack of digits that does as much harm.
constexpr double weight_of_range = 4;

double sum(const std::vector<float>& errors)
{
   return std::accumulate(errors.begin(), errors.end(), 0.0);
}

bool makes_nan(const Sample& sample)
{
   return std::isnan(sample.narrow) &&
          std::ranges::none_of(sample.operands, [](double x) { return std::isnan(x); });
}

Loss gravest_loss(std::span<const Sample> samples)
{
   Loss loss = Loss::None;
   for (const Sample& sample : samples)
      loss = std::max(loss, sample.loss);
   return loss;
}

/// Of those with this loss, the first that is out of range, or else the one that is most rounded.
const Sample& most_telling(std::span<const Sample> samples, Loss loss)
{
   return *std::ranges::max_element(samples, {}, [&](const Sample& sample) {
      if (sample.loss != loss)
         return -1.0;
      return loss == Loss::Rounded ? std::fabs(sample.wide - sample.narrow) : 0;
   });
}

/// One round: the cause of the worst errors that a policy leaves.
class Inquiry {
public:
   Inquiry(Examination& examination, const Excerpt& probes, const Policy& policy)
      : exam_(examination), specimen_(examination.specimen), probes_(probes), policy_(policy),
        culprit_(bisect()), before_(up_to(culprit_)), after_(up_to(culprit_ + 1)),
        trace_before_(policy.size()), trace_after_(policy.size())
   {
      const Outcome outcome_before = exam_.replayer.run(probes.tasks, before_);
      const std::vector<float> old_errors = exam_.errors(probes, outcome_before);
      std::vector<float> growth = exam_.errors(probes, after_);
      std::ranges::transform(growth, old_errors, growth.begin(), std::minus());
      witness_ = std::ranges::max_element(growth) - growth.begin();

      const Invocation witness = probes.wide.entries[witness_].invocation;
      take_traces(witness);
      // The loss may be a neighbour's, which reaches the witness by a derivative or through memory.
      if (gravest_loss(trace_after_.samples[culprit_]) == Loss::None)
         take_traces(std::nullopt);
   }

   Finding describe()
   {
      const Site& site = specimen_.sites[culprit_];
      Finding finding = {.location = specimen_.location(site), .stage = site.stage};
      const Loss loss = decisive_loss();
      if (loss != Loss::None) {
         const std::span<const Sample> samples = trace_after_.samples[culprit_];
         describe_loss(specimen_, site, most_telling(samples, loss), finding);
      }
      if (loss <= Loss::Rounded)
         move_to_nan(finding);
      measure_texels(finding);
      describe_invocation(exam_.recording, probes_.wide.entries[witness_].invocation, finding);
      finding.is_cumulative = exam_.errors(probes_, whole_line(Treatment::Narrow))[witness_] <= 1;
      const Outcome narrow = exam_.replayer.run(probes_.tasks, policy_showing(finding));
      describe_output(specimen_, exam_.yardstick, probes_.wide, narrow, witness_, finding);
      return finding;
   }

   /// Counts what the culprit's line does to the invocations of `area`.
   void measure_harm(const Excerpt& area, Finding& finding)
   {
      const Outcome without = exam_.replayer.run(area.tasks, whole_line(Treatment::Wide));
      const Outcome with = exam_.replayer.run(area.tasks, policy_showing(finding));
      const std::vector<float> errors = exam_.errors(area, with);
      const Task::Kind kind = probes_.wide.entries[witness_].invocation.task.kind;
      size_t worst = errors.size();
      for (size_t i = 0; i < errors.size(); ++i) {
         const float share = exam_.yardstick.measure(without, with, i).size;
         if (errors[i] <= 1 || with.entries[i].invocation.task.kind != kind ||
             share < std::min(1.0, errors[i] * earlier_share))
            continue;
         ++finding.affected;
         finding.gravity += share * (finding.kind == Kind::Resolution ? 1 : weight_of_range);
         if (worst == errors.size() || errors[i] > errors[worst])
            worst = i;
      }
      finding.total = std::ranges::count(exam_.whole.wide.entries, kind, [](const auto& entry) {
         return entry.invocation.task.kind;
      });
      if (worst < errors.size())
         describe_error(exam_.yardstick, exam_.yardstick.measure(area.wide, with, worst), finding);
   }

   /// The policy with the culprit's line in 32 bits, and all that its rounding reaches.
   Policy mended(Kind kind)
   {
      Trace without(policy_.size());
      Trace with(policy_.size());
      const Invocation witness = probes_.wide.entries[witness_].invocation;
      exam_.replayer.trace(probes_.tasks, whole_line(Treatment::Wide), witness, without);
      exam_.replayer.trace(probes_.tasks, whole_line(Treatment::Narrow), witness, with);

      // An overflow is a fault of its own, even in a value that was already too coarse.
      Trace all(policy_.size());
      exam_.replayer.trace(probes_.tasks, policy_, witness, all);
      const auto overflows_anyway = [&](size_t site) {
         return kind == Kind::Resolution && gravest_loss(all.samples[site]) == Loss::Overflowed;
      };

      Policy policy = policy_;
      for (size_t site = 0; site < policy.size(); ++site) {
         const bool follows = shares_line(site) || with.checksums[site] != without.checksums[site];
         if (site == culprit_ || (follows && !overflows_anyway(site)))
            policy[site] = Treatment::Wide;
      }
      return policy;
   }

private:
   /// The policy for the sites before `end`, and 32 bits from there on.
   Policy up_to(size_t end) const
   {
      Policy policy = policy_;
      std::fill(policy.begin() + end, policy.end(), Treatment::Wide);
      return policy;
   }

   bool shares_line(size_t site) const
   {
      const Site& own = specimen_.sites[culprit_];
      const Site& other = specimen_.sites[site];
      const nir::SourcePosition at = specimen_.instr(own).position;
      return site == culprit_ ||
             (at.line && other.stage == own.stage && specimen_.instr(other).position == at);
   }

   /// As before the culprit, but for its line, which holds the other components of a vector.
   Policy whole_line(Treatment treatment) const
   {
      Policy policy = before_;
      for (size_t site = 0; site < policy.size(); ++site) {
         if (shares_line(site) && policy_[site] != Treatment::Wide)
            policy[site] = treatment;
      }
      return policy;
   }

   Policy policy_showing(const Finding& finding) const
   {
      return finding.is_cumulative ? policy_ : whole_line(Treatment::Narrow);
   }

   size_t bisect() const
   {
      std::vector<size_t> suspects;
      for (size_t site = 0; site < policy_.size(); ++site) {
         if (specimen_.sites[site].narrows() && policy_[site] != Treatment::Wide)
            suspects.push_back(site);
      }
      size_t low = 0;
      size_t high = suspects.size();
      double at_low = 0;
      double at_high = sum(exam_.errors(probes_, policy_));
      while (high - low > 1) {
         const size_t middle = (low + high) / 2;
         const double error = sum(exam_.errors(probes_, up_to(suspects[middle])));
         if (error - at_low >= earlier_share * (at_high - at_low))
            std::tie(high, at_high) = std::pair(middle, error);
         else
            std::tie(low, at_low) = std::pair(middle, error);
      }
      return suspects.at(low);
   }

   void take_traces(std::optional<Invocation> witness)
   {
      trace_before_ = trace_after_ = Trace(policy_.size());
      exam_.replayer.trace(probes_.tasks, before_, witness, trace_before_);
      exam_.replayer.trace(probes_.tasks, after_, witness, trace_after_);
   }

   /// A loop may flush some tiny term in passing, so an underflow must prove that it matters.
   Loss decisive_loss() const
   {
      const std::span<const Sample> samples = trace_after_.samples[culprit_];
      const Loss loss = gravest_loss(samples);
      if (loss != Loss::Underflowed || !std::ranges::count(samples, Loss::Rounded, &Sample::loss))
         return loss;
      Policy spared = after_;
      spared[culprit_] = Treatment::NarrowWithoutUnderflow;
      const auto error = [&](const Policy& policy) {
         return exam_.errors(probes_, policy)[witness_];
      };
      return 2 * error(spared) < error(before_) + error(after_) ? loss : Loss::Rounded;
   }

   /// A rounding that takes an operand out of a function's domain is reported at that function.
   void move_to_nan(Finding& finding) const
   {
      for (size_t site = 0; site < policy_.size(); ++site) {
         const std::vector<Sample>& broken = trace_after_.samples[site];
         const std::vector<Sample>& sound = trace_before_.samples[site];
         const size_t n = std::ranges::find_if(broken, makes_nan) - broken.begin();
         if (n < broken.size() && n < sound.size() && !std::isnan(sound[n].narrow))
            return describe_nan(specimen_, specimen_.sites[site], sound[n], broken[n], finding);
      }
   }

   void measure_texels(Finding& finding) const
   {
      for (size_t site = 0; site < policy_.size(); ++site) {
         if (specimen_.sites[site].role != Site::Role::Coordinates)
            continue;
         const std::vector<Sample>& from = trace_before_.samples[site];
         const std::vector<Sample>& to = trace_after_.samples[site];
         for (size_t n = 0; n < std::min(from.size(), to.size()); ++n) {
            for (size_t axis = 0; axis < from[n].operands.size(); ++axis) {
               const double moved = std::fabs(to[n].operands[axis] - from[n].operands[axis]);
               if (std::isfinite(moved) && moved > finding.texels)
                  std::tie(finding.texels, finding.texture) =
                     std::tie(moved, specimen_.sites[site].variable);
            }
         }
      }
   }

   Examination& exam_;
   const Specimen& specimen_;
   const Excerpt& probes_;
   const Policy& policy_;
   size_t culprit_;
   Policy before_;
   Policy after_;
   Trace trace_before_;
   Trace trace_after_;
   size_t witness_ = 0; ///< The entry of `probes_` that the culprit harms most.
};

/// The worst invocation, and others nearly as bad from all over. None if no error is visible.
std::vector<Invocation> choose_probes(const Excerpt& area, const std::vector<float>& errors)
{
   const size_t worst = std::ranges::max_element(errors) - errors.begin();
   std::vector<size_t> bad;
   for (size_t i = 0; i < errors.size(); ++i) {
      if (errors[i] > std::max(1.0f, errors[worst] / 2))
         bad.push_back(i);
   }
   std::vector<Invocation> probes;
   const size_t step = bad.size() / max_probes + 1;
   for (size_t n = 0; n < bad.size(); ++n) {
      if (n % step == 0 || bad[n] == worst)
         probes.push_back(area.wide.entries[bad[n]].invocation);
   }
   return probes;
}

} // namespace

std::vector<Finding> find_causes(Examination& exam, std::span<const Invocation> wrong)
{
   std::vector<Finding> findings;
   if (wrong.empty())
      return findings;
   Policy policy = exam.replayer.policy_of(Treatment::Narrow);
   // Workgroups may depend on each other, and then an error shows only if all of them run.
   const auto excerpt_or_all = [&](std::span<const Invocation> invocations) {
      Excerpt excerpt = exam.excerpt(invocations);
      const bool is_compute = invocations[0].task.kind == Task::Kind::Workgroup;
      return is_compute && sum(exam.errors(excerpt, policy)) <= 1 ? exam.whole : excerpt;
   };

   const Excerpt area = excerpt_or_all(wrong);
   for (unsigned round = 0; round < max_rounds; ++round) {
      const std::vector<Invocation> chosen = choose_probes(area, exam.errors(area, policy));
      if (chosen.empty())
         break;
      const Excerpt probes = excerpt_or_all(chosen);
      Inquiry inquiry(exam, probes, policy);
      Finding& finding = findings.emplace_back(inquiry.describe());
      inquiry.measure_harm(area, finding);
      policy = inquiry.mended(finding.kind);
   }
   return findings;
}

} // namespace halfpipe::precision
