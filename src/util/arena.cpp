#include "util/arena.h"

#include <new>
#include <utility>

namespace halfpipe {
namespace {

// Small enough that the C library recycles chunks instead of asking the kernel for each.
constexpr size_t chunk_bytes = 32 * 1024;

} // namespace

Arena::Arena(Arena&& other) noexcept
{
   *this = std::move(other);
}

Arena& Arena::operator=(Arena&& other) noexcept
{
   std::swap(last_, other.last_);
   std::swap(next_, other.next_);
   std::swap(end_, other.end_);
   return *this;
}

Arena::~Arena()
{
   while (last_)
      ::operator delete(std::exchange(last_, last_->previous));
}

void Arena::grow(size_t bytes)
{
   const size_t size = sizeof(Chunk) + (bytes > chunk_bytes ? bytes : chunk_bytes);
   auto* memory = static_cast<std::byte*>(::operator new(size));
   last_ = new (memory) Chunk{last_};
   next_ = memory + sizeof(Chunk);
   end_ = memory + size;
}

} // namespace halfpipe
