#include "execution/interpreter/races.h"

namespace halfpipe::interp {

bool RaceDetector::races(const device::Memory& bytes, Kind kind, uint32_t invocation,
                         bool per_workgroup)
{
   const auto unordered = [&](const Access& access) {
      if (access.epoch < first_epoch_)
         return access.epoch && !per_workgroup;
      return access.epoch == epoch_ && access.invocation != invocation;
   };

   History* history = nullptr;
   const auto first = reinterpret_cast<uintptr_t>(bytes.bytes);
   for (uintptr_t at = first; at < first + bytes.size; ++at, ++history) {
      if (!history || at % page_bytes == 0)
         history = &pages_[at / page_bytes][at % page_bytes];
      const bool changes = kind == Kind::Write || kind == Kind::Atomic;
      if ((kind != Kind::SilentWrite && unordered(history->write)) ||
          (kind != Kind::Atomic && unordered(history->atomic)) ||
          (changes && unordered(history->read)))
         return true;

      Access& last = kind == Kind::Write ? history->write
                     : changes           ? history->atomic
                                         : history->read;
      last = unordered(last) ? Access{last.epoch, several} : Access{epoch_, invocation};
   }
   return false;
}

} // namespace halfpipe::interp
