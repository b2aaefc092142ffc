#include "tools/common/tally.h"

#include "tools/common/console.h"
#include "util/format.h"

namespace halfpipe::tools {

using verify::Verdict;

verify::Judgement judge(const inputs::LoadedPipeline& loaded, const Options& options)
{
   return verify::judge(
      {[&](pipeline::Fidelity fidelity) { return loaded.read(options, fidelity); }});
}

void Tally::add(const std::string& name, const verify::Judgement& judgement)
{
   ++counts_[static_cast<size_t>(judgement.verdict)];
   if (judgement.verdict != Verdict::Agree)
      print(fmt::format("{} {}: {}\n",
                        judgement.verdict == Verdict::Differ ? "differ" : "not judged", name,
                        judgement.reason));
}

ExitStatus Tally::finish() const
{
   const auto [agree, differ, not_judged] = counts_;
   print(fmt::format("{} agree, {} differ, {} not judged\n", agree, differ, not_judged));
   return differ ? ExitStatus::Failure : ExitStatus::Success;
}

} // namespace halfpipe::tools
