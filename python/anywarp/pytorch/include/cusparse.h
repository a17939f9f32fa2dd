// cuSPARSE is not supported. PyTorch's headers include this one, and need only its types.
#pragma once

#include <library_types.h>

typedef struct cusparseContext* cusparseHandle_t;
typedef enum { CUSPARSE_STATUS_SUCCESS } cusparseStatus_t;
