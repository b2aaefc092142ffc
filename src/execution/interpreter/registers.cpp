#include "execution/interpreter/registers.h"

#include <algorithm>

namespace halfpipe::interp {

RegisterFile::RegisterFile(uint32_t count, unsigned invocations)
   : invocations_(invocations), states_(count), rows_(allocate(size_t{count} * invocations)),
     shadows_(allocate(size_t{count} * invocations))
{
}

// Most rows are never touched, and calloc gives those no pages.
RegisterFile::Words RegisterFile::allocate(size_t count)
{
   Words words(static_cast<uint64_t*>(std::calloc(count + 1, sizeof(uint64_t))), &std::free);
   if (!words)
      throw std::bad_alloc();
   return words;
}

void RegisterFile::broadcast(Register reg)
{
   std::fill_n(row_of(reg), invocations_, states_[reg].word);
   states_[reg].row_is_current = true;
}

} // namespace halfpipe::interp
