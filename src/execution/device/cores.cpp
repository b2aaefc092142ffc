#include "execution/device/cores.h"

#include "execution/device/thread_pool.h"

namespace halfpipe::device {

Cores::Cores(Engine& engine) : engines_{&engine} {}

Cores::Cores(ThreadPool& threads, EngineSource source, Warnings* warnings)
   : threads_(&threads), source_(std::move(source)), warnings_(warnings), engines_(threads.size())
{
   engines_[0] = &source_(0);
}

void Cores::begin(const Launch& launch)
{
   launch_ = launch;
   launch_.warnings = warnings_;
   std::fill(engines_.begin() + 1, engines_.end(), nullptr);
   engines_[0]->begin(launch_);
}

Engine& Cores::engine_of(unsigned core)
{
   if (!engines_[core]) {
      engines_[core] = &source_(core);
      engines_[core]->begin(launch_);
   }
   return *engines_[core];
}

void Cores::share(uint64_t count, const Job& job)
{
   const auto run = [&](unsigned core, uint64_t index) { job(core, engine_of(core), index); };
   if (threads_ && count > 1)
      return threads_->run(count, run);
   for (uint64_t index = 0; index < count; ++index)
      run(0, index);
}

} // namespace halfpipe::device
