#include "execution/simulator/resources.h"

namespace halfpipe::sim {

void ConstantFile::load(unsigned word, const device::Memory& memory, uint64_t offset, Wait wait)
{
   Entry entry = {0, false, false, wait};
   const device::Memory bytes = memory.slice(offset, 4);
   for (unsigned i = 0; i < bytes.size; ++i) {
      entry.bits |= uint32_t{bytes.bytes[i]} << 8 * i;
      (i < 2 ? entry.low_undefined : entry.high_undefined) |= bytes.is_undefined(i, 1);
   }
   set(word, entry);
}

template <typename Visit>
void ConstantFile::for_each_used(Visit visit)
{
   std::for_each(entries_.begin(), entries_.begin() + used_, visit);
   std::for_each(entries_.begin() + first_shared_word, entries_.begin() + shared_used_, visit);
}

void ConstantFile::publish(Wait flag)
{
   for_each_used(
      [flag](Entry& entry) { entry.wait = entry.wait == flag ? Wait::None : entry.wait; });
}

void ConstantFile::clear()
{
   for_each_used([](Entry& entry) { entry = {}; });
   used_ = 0;
   shared_used_ = first_shared_word;
}

void StoreLog::add(const uint8_t* bytes, unsigned count)
{
   auto page = pages_.end();
   for (auto address = reinterpret_cast<uintptr_t>(bytes); count--; ++address) {
      const uintptr_t number = address / page_bytes;
      if (page == pages_.end() || page->number != number)
         page = std::ranges::lower_bound(pages_, number, {}, &Page::number);
      if (page == pages_.end() || page->number != number)
         page = pages_.insert(page, {number, std::vector<bool>(page_bytes)});
      page->stored[address % page_bytes] = true;
   }
}

bool StoreLog::contains(const uint8_t* bytes, unsigned count) const
{
   for (auto address = reinterpret_cast<uintptr_t>(bytes); count;) {
      const uintptr_t number = address / page_bytes;
      const unsigned first = address % page_bytes;
      const unsigned here = std::min(count, page_bytes - first);
      const auto page = std::ranges::lower_bound(pages_, number, {}, &Page::number);
      if (page != pages_.end() && page->number == number) {
         for (unsigned i = first; i < first + here; ++i) {
            if (page->stored[i])
               return true;
         }
      }
      address += here;
      count -= here;
   }
   return false;
}

} // namespace halfpipe::sim
