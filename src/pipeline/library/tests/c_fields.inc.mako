// For each struct of a result, a C function that hands every field to FIELD, in the order of the
// C++ header. A list or a string is its length and then its elements.
<%
import re

def expect(type, value):
    return f"expect_{c_name(type)}(next, &{value});" if type in api.structs else f"FIELD({value});"

def expect_field(field):
    value = f"p->{field.name}"
    if element := element_type(field):
        return f"EACH(FIELD(p->num_{field.name})) " + expect(element, value + "[i]")
    if array := re.fullmatch(r"std::array<(.+),(\d+)>", field.type):
        return f"EACH({array[2]}) " + expect(array[1], value + "[i]")
    if bits := re.fullmatch(r"std::bitset<(\d+)>", field.type):
        return f"EACH({bits[1]}) FIELD({value}[i / 32] >> i % 32 & 1);"
    if field.type == "std::string":
        return f"EACH(FIELD(strlen({value}))) FIELD({value}[i]);"
    # The statistics may grow, so C reaches them through a pointer.
    return expect(field.type, "*" + value if field.type == "Statistics" else value)
%>
#define EACH(count) for (size_t i = 0, length = (count); i < length; ++i)
% for name in api.pairs:
   % if name not in ("DescriptorPlace", "Options", "PipelineKey"):

static void expect_${c_name(name)}(const uint64_t** next, const ${c_name(name)}* p)
{
      % for field in api.structs[name]:
   ${expect_field(field)}
      % endfor
}
   % endif
% endfor
