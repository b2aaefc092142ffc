#include "execution/interpreter/registers.h"

#include <algorithm>

namespace halfpipe::interp {

Registers::Registers(uint32_t slots, unsigned fibers)
   : fibers_(fibers), states_(slots), rows_(allocate(size_t{slots} * fibers)),
     shadows_(allocate(size_t{slots} * fibers))
{
}

// Most rows are never touched, and calloc gives those no pages.
Registers::Words Registers::allocate(size_t count)
{
   Words words(static_cast<uint64_t*>(std::calloc(count + 1, sizeof(uint64_t))), &std::free);
   if (!words)
      throw std::bad_alloc();
   return words;
}

void Registers::spread(Slot slot)
{
   std::fill_n(row_of(slot), fibers_, states_[slot].word);
   states_[slot].row_is_current = true;
}

} // namespace halfpipe::interp
