// The keys that a profile adds to its program in `compile --emit json`.

#pragma once

#include "tools/json.h"
#include "tools/profile.h"

namespace halfpipe::tools {

inline Json json_of(const Cycles& cycles)
{
   Json json = {{"total", cycles.total()}};
   for (size_t unit = 0; unit < unit_names.size(); ++unit)
      json[unit_names[unit]] = cycles.by_unit[unit];
   return json;
}

inline Json json_of(const Profile& profile)
{
   Json lines = Json::array();
   for (const Profile::Line& line : profile.lines) {
      lines.push_back({{"line", line.number},
                       {"cycles", json_of(line.cycles)},
                       {"preamble_cycles", line.preamble_cycles},
                       {"live_registers", line.live_halves / 2.0}});
   }
   Json conversions = Json::array();
   for (const Profile::Conversion& one : profile.conversions) {
      conversions.push_back({{"line", one.line},
                             {"count", one.count},
                             {"from", one.from},
                             {"to", one.to},
                             {"reason", one.reason}});
   }
   return {{"arithmetic", profile.arithmetic},
           {"arithmetic_16bit", profile.half_arithmetic},
           {"cycles",
            {{"shortest_path", json_of(profile.shortest_path)},
             {"longest_path", json_of(profile.longest_path)},
             {"preamble", json_of(profile.preamble)}}},
           {"file", profile.file},
           {"lines", lines},
           {"conversions", conversions}};
}

} // namespace halfpipe::tools
