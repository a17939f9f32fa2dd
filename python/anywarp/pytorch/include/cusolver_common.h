// cuSOLVER is not supported. PyTorch's headers include this one, and need only its types.
#pragma once

#include <library_types.h>

typedef enum { CUSOLVER_STATUS_SUCCESS, CUSOLVER_STATUS_INVALID_VALUE = 3 } cusolverStatus_t;
