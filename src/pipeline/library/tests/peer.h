// The C++ side of c_test.c: it makes results, and says what C must find in them.

#pragma once

#include "halfpipe/halfpipe.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PEER_SAMPLES = 2 };

/// Fills in the stages of a sample, which has at most two, and returns how many.
size_t peer_stages(unsigned sample, halfpipe_stage_source* stages);

// These give the fields of a C++ result in the order in which c_test.c reads them, and then
// PEER_END. The values last until the program ends.
#define PEER_END UINT64_C(0xe0d0e0d0e0d0e0d0)

/// For the a630, with the reflected layout and the final IR.
const uint64_t* peer_compile(unsigned sample);

/// Makes a result with a random value in every field, as no shader would.
const uint64_t* peer_invent(unsigned seed, halfpipe_result** result);

#ifdef __cplusplus
}
#endif
