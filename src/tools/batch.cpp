#include "tools/batch.h"

#include "util/format.h"

#include <algorithm>
#include <charconv>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include <sched.h>
#include <unistd.h>

namespace halfpipe::tools {
namespace {

/// How many items each thread may finish while an earlier one is still at work.
constexpr size_t lead_per_thread = 32;

class Queue {
public:
   Queue(Batch& batch, size_t items, unsigned threads)
      : batch_(batch), finished_(items), lead_(lead_per_thread * threads)
   {
   }

   void serve(unsigned thread)
   {
      try {
         while (const std::optional<size_t> item = take()) {
            batch_.work(*item, thread);
            finish(*item);
         }
      } catch (...) {
         const std::lock_guard lock(mutex_);
         stop();
      }
   }

   void end()
   {
      clear_progress();
      if (failure_)
         std::rethrow_exception(failure_);
   }

private:
   std::optional<size_t> take()
   {
      std::unique_lock lock(mutex_);
      advanced_.wait(lock, [&] { return failure_ || taken_ < delivered_ + lead_; });
      return failure_ || taken_ == finished_.size() ? std::nullopt : std::optional(taken_++);
   }

   void finish(size_t item)
   {
      const std::lock_guard lock(mutex_);
      finished_[item] = true;
      if (failure_ || item != delivered_)
         return;
      clear_progress();
      for (; delivered_ < finished_.size() && finished_[delivered_]; ++delivered_)
         batch_.deliver(delivered_);
      if (on_terminal_)
         std::fprintf(stderr, "%zu of %zu", delivered_, finished_.size());
      advanced_.notify_all();
   }

   void stop()
   {
      if (!failure_)
         failure_ = std::current_exception();
      advanced_.notify_all();
   }

   void clear_progress() const
   {
      if (on_terminal_)
         std::fputs("\r\033[K", stderr);
   }

   Batch& batch_;
   std::mutex mutex_;
   std::condition_variable advanced_;
   std::vector<bool> finished_;
   size_t lead_;
   size_t taken_ = 0;
   size_t delivered_ = 0;
   std::exception_ptr failure_;
   bool on_terminal_ = isatty(STDERR_FILENO);
};

unsigned usable_cores()
{
   cpu_set_t cores;
   return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

} // namespace

void run_batch(Batch& batch, size_t items, unsigned threads)
{
   Queue queue(batch, items, threads);
   {
      std::vector<std::jthread> others;
      for (unsigned thread = 1; thread < threads; ++thread)
         others.emplace_back([&queue, thread] { queue.serve(thread); });
      queue.serve(0);
   }
   queue.end();
}

void BatchFlags::add_to(std::vector<Flag>& flags)
{
   flags.push_back({"-j,--jobs", &threads_, "Threads; one for each core by default", "N"});
   flags.push_back({"--shard", &shard_, "Take only part I of N, counted from 1", "I/N"});
}

unsigned BatchFlags::threads(size_t items) const
{
   return std::clamp<size_t>(items, 1, threads_ ? threads_ : usable_cores());
}

std::pair<size_t, size_t> BatchFlags::shard() const
{
   uint32_t part = 0;
   uint32_t parts = 0;
   const char* end = shard_.data() + shard_.size();
   const char* slash = std::from_chars(shard_.data(), end, part).ptr;
   if (*slash != '/' || std::from_chars(slash + 1, end, parts).ptr != end || !part || part > parts)
      throw UsageError(fmt::format("--shard: '{}' is not I/N with I from 1 to N", shard_));
   return {part - 1, parts};
}

} // namespace halfpipe::tools
