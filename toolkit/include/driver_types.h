/* Programs test for this guard's name. */
#ifndef __DRIVER_TYPES_H__
#define __DRIVER_TYPES_H__

#include "anywarp/api/copy.h"
#include "anywarp/api/device.h"
#include "anywarp/api/error.h"
#include "anywarp/api/graph.h"
#include "anywarp/api/graphics.h"
#include "anywarp/api/ipc.h"
#include "anywarp/api/launch.h"
#include "anywarp/api/memory.h"
#include "anywarp/api/memory_pool.h"
#include "anywarp/api/stream.h"
#include "anywarp/api/texture.h"
#include "host_defines.h"

#endif
