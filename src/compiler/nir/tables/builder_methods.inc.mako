// Members of Builder: a method for each opcode and intrinsic. An intrinsic takes its result's shape
// if the table leaves that open, then its sources, then its indices by name.

% for op in opcodes:
<% names = "abcd"[:len(op.sources)] %>\
Value ${op.name}(${", ".join(f"Value {name}" for name in names)}) { return alu(Op::${op.name}, ${", ".join(names)}); }
% endfor

% for op in intrinsics:
% if op.generated_builder:
<%
    indices_type = camel_case(op.name) + "Indices"
    parameters = {"scalar": ["unsigned bit_size"], "vector": ["Shape shape"]}.get(op.result, [])
    parameters += [f"Value {name}" for name in op.sources]
    if op.variadic:
        parameters.append(f"std::span<const Value> {op.variadic}")
    if op.indices:
        parameters.append(f"{indices_type} indices = {{}}")
    fixed_shape = f"{{{op.bit_size}, {op.components}}}"
    shape = {"scalar": "{bit_size, 1}", "vector": "shape"}.get(op.result, fixed_shape)
    words = ", ".join(f"to_word(indices.{name})" for name in op.indices)
    call = f"intrinsic(Op::{op.name}, {shape}, {{{', '.join(op.sources)}}}, {op.variadic or '{}'}, {{{words}}})"
    is_vector = op.result and op.components != 1
%>\
% if op.indices:
struct ${indices_type} { ${" ".join(f"{indices[name]} {name};" for name in op.indices)} };
% endif
% if is_vector:
Values ${op.name}(${", ".join(parameters)}) { return components(${call}); }
% else:
Value ${op.name}(${", ".join(parameters)}) { return ${call}; }
% endif
% endif
% endfor
