/* What a host needs for Falcon besides merklink/falcon_stream.h. It is experimental. */
#ifndef MERKLINK_FALCON_H
#define MERKLINK_FALCON_H

#include <merklink/falcon_stream.h>

/* sizeof(mkl_falcon_stream), for a caller in another language. */
MKL_API size_t mkl_falcon_stream_size(void);

#endif
