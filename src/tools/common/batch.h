// Works through many inputs on all cores, with the output in the order of the inputs.
//
// The work is done in one child process, whose threads share glslang's tables. If it crashes, a new
// child takes over, at first on one thread, so that the next crash shows which item is to blame.

#pragma once

#include "tools/common/command.h"

namespace halfpipe::tools {

class Batch {
public:
   virtual ~Batch() = default;

   /// Called for each item in another process, on one of its threads, which are numbered from 0.
   /// Returns its result, packed. An exception counts as a crash.
   virtual std::string work(size_t item, unsigned thread) const = 0;

   // One of these is called for each item, in order.
   virtual void deliver(size_t item, std::string_view result) = 0;
   virtual void deliver_crash(size_t item, const std::string& message) = 0;
};

/// Shows progress if standard error is a terminal. Work runs only a bounded way ahead of delivery,
/// so results do not pile up. An exception from a delivery stops all work.
void run_batch(Batch& batch, size_t items, unsigned threads);

/// -j and --shard.
class BatchFlags {
public:
   void add_to(std::vector<Flag>& flags);

   /// From 1 to `items`, if there are any.
   unsigned threads(size_t items) const;

   /// Those of `items` that are in the shard. Throws a UsageError.
   template <typename T>
   std::vector<T> shard_of(std::vector<T> items) const
   {
      const auto [first, step] = shard();
      std::vector<T> kept;
      for (size_t i = first; i < items.size(); i += step)
         kept.push_back(std::move(items[i]));
      return kept;
   }

private:
   std::pair<size_t, size_t> shard() const;

   unsigned threads_ = 0;
   std::string shard_ = "1/1";
};

} // namespace halfpipe::tools
