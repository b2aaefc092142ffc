// Every field of the program `p`, in words that mean the same in C and in C++. The includer says
// what FIELD does with one; LENGTH does the same with the length of a list, and gives it.

FIELD(p->stage);
FIELD(p->binning);
FIELD(p->is_kernel);
FIELD(p->footprint);
FIELD(p->wave_size);
FIELD(p->const_length);
FIELD(p->branch_stack);
FIELD(p->private_bytes);
FIELD(p->shared_bytes);
FIELD(p->helpers);
FIELD(p->early_fragment_tests);
FIELD(p->per_sample);
FIELD(p->kills);
FIELD(p->writes_memory);
FIELD(p->early_preamble);
FIELD(p->tiled_workgroup);
FIELD(p->aliased_colors);
for (size_t i = 0; i < 3; ++i)
   FIELD(p->workgroup_size[i]);
for (size_t i = 0; i < 128; ++i)
   FLAT_SLOT(i);

#define EACH(list) for (size_t i = 0, length = LENGTH(list); i < length; ++i)
#define REGISTER(reg) (FIELD((reg).number), FIELD((reg).half))

EACH(code) FIELD(p->code[i]);
EACH(immediates) FIELD(p->immediates[i]);
EACH(constant_data) FIELD(p->constant_data[i]);
EACH(source_lines) FIELD(p->source_lines[i]);
EACH(preloads) {
   FIELD(p->preloads[i].kind);
   REGISTER(p->preloads[i].reg);
}
EACH(attributes) {
   FIELD(p->attributes[i].location);
   REGISTER(p->attributes[i].reg);
   FIELD(p->attributes[i].mask);
}
EACH(outputs) {
   FIELD(p->outputs[i].kind);
   FIELD(p->outputs[i].index);
   REGISTER(p->outputs[i].reg);
   FIELD(p->outputs[i].mask);
}
EACH(generated_varyings) {
   FIELD(p->generated_varyings[i].kind);
   FIELD(p->generated_varyings[i].slot);
}
EACH(prefetches) {
   FIELD(p->prefetches[i].slot);
   FIELD(p->prefetches[i].texture_table);
   FIELD(p->prefetches[i].sampler_table);
   FIELD(p->prefetches[i].texture);
   FIELD(p->prefetches[i].sampler);
   REGISTER(p->prefetches[i].reg);
   FIELD(p->prefetches[i].mask);
}
EACH(constant_loads) {
   FIELD(p->constant_loads[i].source);
   FIELD(p->constant_loads[i].table);
   FIELD(p->constant_loads[i].entry);
   FIELD(p->constant_loads[i].offset);
   FIELD(p->constant_loads[i].first_word);
   FIELD(p->constant_loads[i].words);
}
EACH(arrays) {
   REGISTER(p->arrays[i].reg);
   FIELD(p->arrays[i].length);
}

#undef EACH
#undef REGISTER

FIELD(statistics->instructions);
FIELD(statistics->nops);
FIELD(statistics->moves);
FIELD(statistics->conversions);
FIELD(statistics->dwords);
FIELD(statistics->last_varying_fetch);
FIELD(statistics->last_helper);
for (size_t i = 0; i < 8; ++i)
   FIELD(statistics->by_category[i]);
FIELD(statistics->private_stores);
FIELD(statistics->private_loads);
FIELD(statistics->ss_stalls);
FIELD(statistics->ss_flags);
FIELD(statistics->sy_stalls);
FIELD(statistics->sy_flags);
FIELD(statistics->waves);
FIELD(statistics->loops);
FIELD(statistics->preamble_instructions);
