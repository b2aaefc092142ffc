#include "tools/common/batch.h"

#include "tools/common/crash.h"
#include "tools/common/isolate.h"
#include "util/error.h"

#include <algorithm>
#include <charconv>
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include <sched.h>
#include <unistd.h>

namespace halfpipe::tools {
namespace {

/// How many items each thread may finish while an earlier one is still at work.
constexpr size_t lead_per_thread = 32;

void send(FILE* pipe, const std::string& result)
{
   const size_t size = result.size();
   std::fwrite(&size, sizeof size, 1, pipe);
   std::fwrite(result.data(), 1, size, pipe);
   std::fflush(pipe);
}

/// Nothing once the child has ended.
std::optional<std::string> receive(FILE* pipe)
{
   size_t size = 0;
   if (std::fread(&size, sizeof size, 1, pipe) != 1)
      return std::nullopt;
   std::string result(size, '\0');
   if (std::fread(result.data(), 1, size, pipe) != size)
      return std::nullopt;
   return result;
}

/// The child's side. It sends the results of the items from `first` up to `end`, in order.
class Queue {
public:
   Queue(const Batch& batch, size_t first, size_t end, unsigned threads, FILE* pipe)
      : batch_(batch), pipe_(pipe), threads_(threads), taken_(first), sent_(first), end_(end)
   {
   }

   void run()
   {
      std::vector<std::jthread> others;
      for (unsigned thread = 1; thread < threads_; ++thread)
         others.emplace_back([this, thread] { serve(thread); });
      serve(0);
   }

private:
   void serve(unsigned thread) noexcept
   {
      while (const std::optional<size_t> item = take())
         finish(*item, batch_.work(*item, thread));
   }

   std::optional<size_t> take()
   {
      std::unique_lock lock(mutex_);
      advanced_.wait(lock, [&] { return taken_ < sent_ + lead_per_thread * threads_; });
      return taken_ == end_ ? std::nullopt : std::optional(taken_++);
   }

   void finish(size_t item, std::string result)
   {
      const std::lock_guard lock(mutex_);
      finished_[item] = std::move(result);
      while (const auto next = finished_.extract(sent_)) {
         send(pipe_, next.mapped());
         ++sent_;
      }
      advanced_.notify_all();
   }

   const Batch& batch_;
   FILE* const pipe_;
   const unsigned threads_;
   std::mutex mutex_;
   std::condition_variable advanced_;
   std::map<size_t, std::string> finished_;
   size_t taken_;
   size_t sent_;
   const size_t end_;
};

/// The parent's side.
class Supervisor {
public:
   Supervisor(Batch& batch, size_t items) : batch_(batch), items_(items) {}

   void run(unsigned threads)
   {
      while (next_ < items_) {
         std::optional<std::string> cause = run_child(items_, threads);
         if (cause && threads > 1)
            cause = find_culprit(*cause, std::min(items_, next_ + lead_per_thread * threads));
         if (cause)
            batch_.deliver_crash(next_++, crash_message(*cause));
      }
   }

private:
   /// Works on one thread through the items that may have been under way in a crash.
   std::optional<std::string> find_culprit(const std::string& first_cause, size_t end)
   {
      std::optional<std::string> cause = run_child(end, 1);
      if (!cause)
         fmt::print(stderr, "halfpipe: warning: a crash ({}) did not recur on one thread\n",
                    first_cause);
      return cause;
   }

   /// Delivers the items up to `end`, or up to a crash, whose cause it returns.
   std::optional<std::string> run_child(size_t end, unsigned threads)
   {
      Child child([&](FILE* pipe) { Queue(batch_, next_, end, threads, pipe).run(); });
      while (const std::optional<std::string> result = receive_with_progress(child))
         batch_.deliver(next_++, *result);
      const std::optional<std::string> cause = child.wait();
      if (next_ < end)
         return cause.value_or("exit status 0");
      if (cause)
         fail("the compiler crashed after its work ({})", *cause);
      return std::nullopt;
   }

   std::optional<std::string> receive_with_progress(const Child& child) const
   {
      if (on_terminal_)
         std::fprintf(stderr, "%zu of %zu", next_, items_);
      std::optional<std::string> result = receive(child.output());
      if (on_terminal_)
         std::fputs("\r\033[K", stderr);
      return result;
   }

   Batch& batch_;
   const size_t items_;
   size_t next_ = 0;
   const bool on_terminal_ = isatty(STDERR_FILENO);
};

unsigned usable_cores()
{
   cpu_set_t cores;
   return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

} // namespace

void run_batch(Batch& batch, size_t items, unsigned threads)
{
   Supervisor(batch, items).run(threads);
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
