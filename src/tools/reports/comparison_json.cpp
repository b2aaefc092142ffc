// What `report --json` prints.

#include "tools/reports/comparison.h"
#include "tools/reports/json.h"

namespace halfpipe::tools {
namespace {

constexpr int version = 1;

Json describe(Change change)
{
   return {{"before", change.before}, {"after", change.after}};
}

Json describe(const ShaderName& shader)
{
   return {{"name", shader.name}, {"stage", shader.stage}};
}

Json describe(const ShaderChange& changed)
{
   Json json = describe(changed.shader);
   json.update(describe(changed.change));
   return json;
}

template <typename T>
Json describe(const std::vector<T>& items)
{
   Json list = Json::array();
   for (const T& item : items)
      list.push_back(describe(item));
   return list;
}

} // namespace

std::string to_json(const Comparison& comparison)
{
   Json figures = Json::object();
   for (const FigureComparison& figure : comparison.figures) {
      figures[figure.name] = {
         {"total", describe(figure.total)},
         {"affected", describe(figure.affected)},
         {"helped", describe(figure.helped)},
         {"hurt", describe(figure.hurt)},
      };
   }
   return json_text({
      {"version", version},
      {"shared", comparison.shared},
      {"other_loops", comparison.other_loops},
      {"figures", figures},
      {"lost", describe(comparison.lost)},
      {"gained", describe(comparison.gained)},
   });
}

} // namespace halfpipe::tools
