// The release that these headers belong to. The build checks it against its own version.

#pragma once

#define HALFPIPE_VERSION_MAJOR 0
#define HALFPIPE_VERSION_MINOR 1
#define HALFPIPE_VERSION_PATCH 0
