#include "tools/reports/results.h"

#include "tools/reports/json.h"

namespace halfpipe::tools {

void Results::add(std::string name, std::string_view verdict, std::string reason)
{
   entries_.push_back({std::move(name), std::string(verdict), std::move(reason)});
}

std::string Results::as_json() const
{
   constexpr int version = 1;
   Json results = Json::array();
   for (const auto& [name, verdict, reason] : entries_)
      results.push_back({{"name", name}, {"verdict", verdict}, {"reason", reason}});
   return json_text({{"version", version}, {"results", results}});
}

} // namespace halfpipe::tools
