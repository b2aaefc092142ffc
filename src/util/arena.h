#pragma once

#include <cstddef>

namespace halfpipe {

/// A bump allocator for trivially destructible objects that all die together. What it hands out
/// never moves, and is aligned for pointers.
class Arena {
public:
   Arena() = default;
   Arena(Arena&& other) noexcept;
   Arena& operator=(Arena&& other) noexcept;
   ~Arena();

   void* allocate(size_t bytes)
   {
      bytes = (bytes + alignof(void*) - 1) & ~(alignof(void*) - 1);
      if (bytes > static_cast<size_t>(end_ - next_))
         grow(bytes);
      std::byte* result = next_;
      next_ += bytes;
      return result;
   }

   /// Uninitialised room for `count` objects.
   template <typename T>
   T* allocate_array(size_t count)
   {
      static_assert(alignof(T) <= alignof(void*));
      return static_cast<T*>(allocate(count * sizeof(T)));
   }

private:
   struct Chunk {
      Chunk* previous;
   };

   void grow(size_t bytes);

   Chunk* last_ = nullptr;
   std::byte* next_ = nullptr;
   std::byte* end_ = nullptr;
};

} // namespace halfpipe
